package org.apache.pinot.segment.local.upsert.kit.cli.restore;

import com.google.common.collect.Iterables;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Batch;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BatchResult;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BuiltSegment;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Entry;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Job;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.KeyWork;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Rewrites;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentFiles;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentRef;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Selection;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SliceOutput;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.StoredKey;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.StoredRows;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Tally;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.WordFilter;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.live.LiveTable;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Gives each key the row that it has in some segments. That row takes the place of the key's
 * holder, so a query sees one or the other and never neither. Segments that both states have stay
 * as they are.
 */
final class Rollback implements Selection, KeyWork {
  private final WordFilter wanted = WordFilter.forManyKeys();
  private final Predicate<SegmentRef> isPresent;
  private final Predicate<SegmentRef> isTarget;
  private final RowForm form;
  private @Nullable Rewrites rewrites;

  /** The tests say which segments the table has now, and which make up the state to go to. */
  Rollback(RowForm form, Predicate<SegmentRef> isPresent, Predicate<SegmentRef> isTarget) {
    this.form = form;
    this.isPresent = isPresent;
    this.isTarget = isTarget;
  }

  @Override
  public WordFilter wanted() {
    return wanted;
  }

  @Override
  public RoaringBitmap inspect(SegmentRef segment, Path files) {
    return RoaringBitmap.bitmapOfRange(
        0, stays(segment) ? 0 : SegmentFiles.metadataOf(files).getTotalDocs());
  }

  private boolean stays(SegmentRef segment) {
    return isPresent.test(segment) && isTarget.test(segment);
  }

  /** During a pause. Gives the number of keys whose rows have changed. */
  long apply(LiveTable live, StoredRows stored, String work, Workshop workshop) {
    Job job = Job.of(RestoreCommand.VERB, Job.idOf(System.currentTimeMillis()));
    try (Rewrites changes = new Rewrites(form, workshop, stored.copies())) {
      rewrites = changes;
      BatchResult result = new Batch(form, workshop, stored).run(job, true, () -> this);
      live.hold.keep(work);
      changes.applyTo(live);
      live.add(work, job, result.segments(), BuiltSegment::files);
      return result.tally().get(Tally.CHANGED_KEYS) + result.tally().get(Tally.NEW_KEYS);
    }
  }

  @Override
  public void run(List<StoredKey> stored, Iterator<Entry> events, SliceOutput output) {
    stored.forEach(key -> rollBack(key, Objects.requireNonNull(rewrites), output));
  }

  private void rollBack(StoredKey key, Rewrites changes, SliceOutput output) {
    StoredKey.Row holder = key.holderAmong(isPresent);
    StoredKey.Row target = key.holderAmong(isTarget);
    for (StoredKey.Row row : key.all()) {
      if (!row.is(holder) && !isTarget.test(row.copy().segment)) {
        changes.replaceHidden(row, List.of());
      }
    }
    if (holder != null && !stays(holder.copy().segment)) {
      changes.replaceHolder(holder, rowsOf(key, target));
    } else if (target != null && !target.is(holder)) {
      output.hides(key);
      rowsOf(key, target).forEach(output::add);
    }
    if (holder == null || target == null || !Arrays.deepEquals(holder.values(), target.values())) {
      output.noteChange(
          holder == null ? null : holder.values(), target == null ? null : target.values());
    }
  }

  /** With its pages, which the table may have lost or released. */
  private static Iterable<@Nullable Object[]> rowsOf(
      StoredKey key, StoredKey.@Nullable Row target) {
    return target == null
        ? List.of()
        : Iterables.concat(key.pagesOf(target), List.<@Nullable Object[]>of(target.values()));
  }
}
