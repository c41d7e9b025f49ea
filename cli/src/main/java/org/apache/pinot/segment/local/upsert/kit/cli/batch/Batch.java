package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import com.google.common.collect.Range;
import com.google.common.primitives.Longs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/** Runs a {@link KeyWork} over all keys. Run again, it works only on slices that have more rows. */
public final class Batch {
  private static final long LEAST_SLICE_BYTES = 16 << 20;
  private static final long MOST_SLICE_BYTES = 512 << 20;

  private record Made(Spill stored, long storedBytes, BatchResult result) {}

  private final RowForm form;
  private final Workshop workshop;
  private final StoredRows stored;
  private final @Nullable Spill events;
  private final List<String> sources;
  private final Map<Range<Long>, Made> made = new ConcurrentHashMap<>();
  private final Map<Integer, List<Range<Long>>> slices = new TreeMap<>();

  /** For work on stored rows alone. */
  public Batch(RowForm form, Workshop workshop, StoredRows stored) {
    this(form, workshop, stored, null, List.of());
  }

  /** Takes the names of the events' files. */
  public Batch(
      RowForm form,
      Workshop workshop,
      StoredRows stored,
      @Nullable Spill events,
      List<String> sources) {
    this.form = form;
    this.workshop = workshop;
    this.stored = stored;
    this.events = events;
    this.sources = sources;
  }

  /** Only counts, unless it builds. */
  public BatchResult run(Job job, boolean builds, Supplier<KeyWork> works) {
    planSlices();
    List<Range<Long>> all = slices.values().stream().flatMap(List::stream).toList();
    return BatchResult.of(
        workshop.map(
            "Merging",
            all,
            slice -> {
              long bytes = stored.spill().bytesIn(slice);
              Made known = made.get(slice);
              if (known != null && known.stored == stored.spill() && known.storedBytes == bytes) {
                return known.result;
              } else if (known != null) {
                known
                    .result
                    .segments()
                    .forEach(old -> FileUtils.deleteQuietly(old.files().toFile().getParentFile()));
              }
              BatchResult result = run(slice, job, builds, works);
              made.put(slice, new Made(stored.spill(), bytes, result));
              return result;
            }));
  }

  /** Enough to keep all threads busy, and few enough to make segments of a useful size. */
  private void planSlices() {
    NavigableMap<Long, Long> cells = new TreeMap<>();
    (events == null ? stored.spill() : events).addSizesTo(cells);
    long total = cells.values().stream().mapToLong(Long::longValue).sum();
    long size =
        Longs.constrainToRange(
            total / (2L * workshop.threads),
            Math.min(LEAST_SLICE_BYTES, workshop.bytesAThread),
            MOST_SLICE_BYTES);
    cells.keySet().stream()
        .map(Words::partitionOf)
        .distinct()
        .forEach(
            partition ->
                slices.computeIfAbsent(
                    partition,
                    unused -> {
                      long start = Words.of(partition, 0);
                      long end = Words.of(partition + 1, 0);
                      long bytes =
                          cells.subMap(start, end).values().stream()
                              .mapToLong(Long::longValue)
                              .sum();
                      long cellCount = (end - start) / Words.CELL;
                      long count =
                          Longs.constrainToRange(Math.round((double) bytes / size), 1, cellCount);
                      return LongStream.range(0, count)
                          .mapToObj(
                              i ->
                                  Range.closedOpen(
                                      start + i * cellCount / count * Words.CELL,
                                      start + (i + 1) * cellCount / count * Words.CELL))
                          .toList();
                    }));
  }

  private BatchResult run(Range<Long> slice, Job job, boolean builds, Supplier<KeyWork> works) {
    PeekingIterator<Entry> rows = stored.spill().read(slice);
    PeekingIterator<Entry> news =
        events == null
            ? Iterators.peekingIterator(Collections.emptyIterator())
            : events.read(slice);
    try (KeyWork work = works.get();
        EntryLog log = new EntryLog(workshop.directory);
        RejectedEvents rejected = new RejectedEvents(form, sources, workshop)) {
      SliceOutput output =
          new SliceOutput(form, workshop, job, builds, slice.lowerEndpoint(), rejected);
      while (rows.hasNext() || news.hasNext()) {
        long word = Math.min(nextWord(rows), nextWord(news));
        List<StoredKey> keys = keysOf(rows, word, log);
        Iterator<Entry> its =
            new AbstractIterator<>() {
              @Override
              protected @Nullable Entry computeNext() {
                return nextWord(news) == word ? news.next() : endOfData();
              }
            };
        if (!job.done().contains(word)) {
          output.before(word);
          work.run(keys, its, output);
        }
        its.forEachRemaining(passedOver -> {});
        log.close();
      }
      output.buildUpTo(slice.upperEndpoint());
      return new BatchResult(output.segments, output.tally, rejected.files());
    }
  }

  private static long nextWord(PeekingIterator<Entry> entries) {
    return entries.hasNext() ? Objects.requireNonNull(entries.peek()).word() : Long.MAX_VALUE;
  }

  private List<StoredKey> keysOf(PeekingIterator<Entry> rows, long word, EntryLog log) {
    List<StoredKey> keys = new ArrayList<>(1);
    while (nextWord(rows) == word) {
      Entry row = Objects.requireNonNull(rows.next());
      int partition = stored.copies().get(row.source()).segment.partition();
      int place =
          Iterables.indexOf(
              keys, key -> key.partition == partition && Arrays.equals(key.key, row.key()));
      if (place < 0) {
        place = keys.size();
        keys.add(new StoredKey(row.key(), partition, form, log, stored.copies()));
      }
      keys.get(place).add(row);
    }
    return keys;
  }
}
