package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import com.google.common.collect.Range;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.spi.SegmentMetadata;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Changes to stored segments, in two rounds. The first changes only rows that no query sees, so
 * that none of them can outrank a row that the second puts in the place of its key's holder.
 */
public final class Rewrites implements AutoCloseable {
  private static final int ROUNDS = 2;

  private final RowForm form;
  private final Workshop workshop;
  private final List<StoredRows.Copy> copies;

  /** By round and segment. */
  private final List<Map<Integer, RoaringBitmap>> removed =
      List.of(new TreeMap<>(), new TreeMap<>());

  /** A word is the segment's number, the round and the doc id. */
  private final Spill replacements;

  private final AtomicLong sequence = new AtomicLong();

  public Rewrites(RowForm form, Workshop workshop, List<StoredRows.Copy> copies) {
    this.form = form;
    this.workshop = workshop;
    this.copies = copies;
    replacements = new Spill(workshop);
  }

  /** For a row that does not hold its key. */
  public void replaceHidden(StoredKey.Row row, Iterable<@Nullable Object[]> with) {
    replace(0, row, with);
  }

  public void replaceHolder(StoredKey.Row row, Iterable<@Nullable Object[]> with) {
    replace(1, row, with);
  }

  private void replace(int round, StoredKey.Row row, Iterable<@Nullable Object[]> with) {
    int segment = row.entry().source();
    synchronized (removed) {
      removed.get(round).computeIfAbsent(segment, unused -> new RoaringBitmap()).add(row.docId());
    }
    for (@Nullable Object[] values : with) {
      replacements.add(
          new Entry(
              segment * Words.CELL + 2L * row.docId() + round,
              0,
              sequence.incrementAndGet(),
              0,
              ArrayUtils.EMPTY_BYTE_ARRAY,
              form.encode(values)));
    }
  }

  public List<SegmentRef> segments() {
    return removed.stream()
        .flatMap(round -> round.keySet().stream())
        .distinct()
        .map(number -> copies.get(number).segment)
        .toList();
  }

  public long rows() {
    return removed.stream()
        .flatMap(round -> round.values().stream())
        .mapToLong(RoaringBitmap::getLongCardinality)
        .sum();
  }

  /** Builds the new versions, and has the table take one round's before it builds the next. */
  public void applyTo(SegmentHome home) {
    replacements.flush();
    for (int round = 0; round < ROUNDS; round++) {
      int last = round;
      home.awaitReplaced(
          workshop.map(
              "Rewriting segments",
              List.copyOf(removed.get(round).keySet()),
              number -> {
                Path built = rewrite(number, last);
                home.replace(copies.get(number).segment, built);
                FileUtils.deleteQuietly(built.toFile().getParentFile());
                return copies.get(number).segment.name();
              }));
    }
  }

  private Path rewrite(int number, int round) {
    StoredRows.Copy copy = copies.get(number);
    RoaringBitmap gone = new RoaringBitmap();
    removed
        .subList(0, round + 1)
        .forEach(each -> gone.or(each.getOrDefault(number, new RoaringBitmap())));
    try (SegmentReader reader = new SegmentReader(copy.files, form)) {
      SegmentMetadata old = reader.segment.getSegmentMetadata();
      Path built =
          new SegmentBuilder(form, workshop)
              .build(
                  copy.segment.name(),
                  () -> rowsOf(reader, gone, number, round),
                  old.getStartOffset(),
                  old.getEndOffset());
      SegmentFiles.keepUntil(built, copy.endTimeMs);
      return built;
    }
  }

  private Iterator<@Nullable Object[]> rowsOf(
      SegmentReader reader, RoaringBitmap gone, int number, int round) {
    long base = number * Words.CELL;
    PeekingIterator<Entry> others =
        Iterators.peekingIterator(
            Iterators.filter(
                replacements.read(Range.closedOpen(base, base + Words.CELL)),
                entry -> entry.word() % 2 <= round));
    return new AbstractIterator<>() {
      private int docId;

      @Override
      @SuppressWarnings("NullAway") // That is how the iterator ends.
      protected @Nullable Object[] computeNext() {
        for (; docId < reader.docs(); docId++) {
          if (others.hasNext() && (others.peek().word() - base) / 2 == docId) {
            return form.decode(others.next());
          } else if (!gone.contains(docId)) {
            return reader.row(docId++);
          }
        }
        return endOfData();
      }
    };
  }

  @Override
  public void close() {
    replacements.close();
  }
}
