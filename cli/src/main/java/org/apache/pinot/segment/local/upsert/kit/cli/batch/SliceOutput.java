package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.collect.Range;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.jspecify.annotations.Nullable;

/** Takes one slice's rows, in the order of their words, and makes segments of them. */
public final class SliceOutput {
  private static final int MOST_ROWS = 500_000;

  public final Tally tally = new Tally();
  final RejectedEvents rejected;
  final List<BuiltSegment> segments = new ArrayList<>();

  private final RowForm form;
  private final Workshop workshop;
  private final Job job;
  private final boolean builds;
  private final List<Entry> rows = new ArrayList<>();
  private long bytes;
  private long firstWord;
  private long endTimeMs;

  SliceOutput(
      RowForm form,
      Workshop workshop,
      Job job,
      boolean builds,
      long firstWord,
      RejectedEvents rejected) {
    this.form = form;
    this.workshop = workshop;
    this.job = job;
    this.builds = builds;
    this.firstWord = firstWord;
    this.rejected = rejected;
  }

  /** A key's pages come before its row. */
  public void add(@Nullable Object[] row) {
    if (builds) {
      Entry entry = new Entry(0, 0, 0, 0, ArrayUtils.EMPTY_BYTE_ARRAY, form.encode(row));
      rows.add(entry);
      bytes += entry.size();
    }
  }

  /** Says that the rows which are added next hide these. */
  public void hides(StoredKey older) {
    endTimeMs = Math.max(endTimeMs, older.endTimeMs);
  }

  /** Counts a key's new row. */
  public void noteChange(
      @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
    tally.add(before == null ? Tally.NEW_KEYS : Tally.CHANGED_KEYS, 1);
    tally.sample(
        () ->
            form.describeKey(Objects.requireNonNullElse(before, after))
                + ": "
                + describeChange(before, after));
  }

  private String describeChange(
      @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
    if (after == null || form.isDeleted(after)) {
      return "deleted";
    }
    Map<String, Object> old = before == null ? Map.of() : form.describe(before);
    Map<String, Object> now = form.describe(after);
    return form.table.shownColumns().stream()
        .filter(column -> !Objects.equals(old.get(column), now.get(column)))
        .map(
            column ->
                column
                    + " "
                    + (before == null ? "" : JsonText.write(old.get(column)) + " -> ")
                    + JsonText.write(now.get(column)))
        .collect(Collectors.joining(", "));
  }

  /** A key's rows stay in one segment, so that a table takes them together. */
  void before(long word) {
    if (rows.size() >= MOST_ROWS || bytes >= workshop.bytesAThread / 2) {
      buildUpTo(word);
    }
  }

  void buildUpTo(long word) {
    if (!rows.isEmpty()) {
      String name =
          BuiltSegment.nameOf(
              job,
              TableNameBuilder.extractRawTableName(form.table.config().getTableName()),
              Range.closedOpen(firstWord, word));
      Path built = new SegmentBuilder(form, workshop).build(name, rows);
      SegmentFiles.keepUntil(built, endTimeMs);
      segments.add(new BuiltSegment(name, built.toString(), rows.size()));
    }
    rows.clear();
    bytes = 0;
    endTimeMs = 0;
    firstWord = word;
  }
}
