package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import com.google.common.collect.Range;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Any number of entries, which threads add in any order and read back by word. */
public final class Spill implements AutoCloseable {
  private static final int WRITE_BYTES = 1 << 20;
  private static final Comparator<Entry> ORDER =
      (one, other) ->
          one.word() != other.word()
              ? Long.compare(one.word(), other.word())
              : Long.compare(one.origin(), other.origin());

  private final Path directory;
  private final long bufferBytes;
  private final List<Run> runs = new CopyOnWriteArrayList<>();
  private final Map<Thread, Sorter> sorters = new ConcurrentHashMap<>();
  private final Queue<ScratchFile> files = new ConcurrentLinkedQueue<>();

  public Spill(Workshop workshop) {
    directory = workshop.directory;
    bufferBytes = workshop.bytesAThread;
  }

  public void add(Entry entry) {
    Sorter own = sorters.get(Thread.currentThread());
    if (own == null) {
      own = new Sorter();
      sorters.put(Thread.currentThread(), own);
    }
    own.add(entry);
  }

  /** Makes all entries readable. No thread may be adding one. */
  public void flush() {
    sorters.values().parallelStream().forEach(Sorter::writeRun);
    sorters.clear();
  }

  void addSizesTo(Map<Long, Long> byCell) {
    runs.forEach(run -> run.addSizesTo(byCell));
  }

  long bytesIn(Range<Long> slice) {
    return runs.stream().mapToLong(run -> run.bytesIn(slice)).sum();
  }

  public PeekingIterator<Entry> read(Range<Long> slice) {
    return Iterators.peekingIterator(
        Iterators.mergeSorted(runs.stream().map(run -> run.read(slice)).toList(), ORDER));
  }

  @Override
  public void close() {
    files.forEach(ScratchFile::close);
  }

  private final class Sorter {
    private final ScratchFile file = new ScratchFile(directory);
    private final LongArrayList words = new LongArrayList();
    private final LongArrayList origins = new LongArrayList();
    private final IntArrayList offsets = new IntArrayList();
    private ByteBuffer buffer = ByteBuffer.allocate(0);

    Sorter() {
      files.add(file);
    }

    void add(Entry entry) {
      if (buffer.position() + entry.size() > bufferBytes) {
        writeRun();
      }
      if (buffer.remaining() < entry.size()) {
        long grown =
            Math.max(
                Math.min(4L * buffer.capacity(), bufferBytes), buffer.position() + entry.size());
        buffer = ByteBuffer.allocate((int) grown).put(buffer.flip());
      }
      words.add(entry.word());
      origins.add(entry.origin());
      offsets.add(buffer.position());
      entry.writeTo(buffer);
    }

    void writeRun() {
      if (words.isEmpty()) {
        return;
      }
      long[] sorted = words.elements();
      long[] order = order(sorted, words.size());
      LongArrayList cells = new LongArrayList();
      LongArrayList starts = new LongArrayList();
      ByteBuffer out = ByteBuffer.allocate(WRITE_BYTES);
      for (int i = 0; i < order.length; i++) {
        long cell = sorted[i] & -Words.CELL;
        if (cells.isEmpty() || cells.topLong() != cell) {
          cells.add(cell);
          starts.add(file.size() + out.position());
        }
        int offset = offsets.getInt((int) order[i]);
        int size = buffer.getInt(offset);
        if (size > out.remaining()) {
          file.append(out.flip());
          out = size > out.capacity() ? ByteBuffer.allocate(size) : out.clear();
        }
        out.put(buffer.array(), offset, size);
      }
      file.append(out.flip());
      starts.add(file.size());
      runs.add(new Run(file, cells.toLongArray(), starts.toLongArray()));
      words.clear();
      origins.clear();
      offsets.clear();
      buffer.clear();
    }

    /** Sorts the words in place, and gives the number that each had. */
    private long[] order(long[] sorted, int count) {
      long[] numbers = LongStream.range(0, count).toArray();
      LongArrays.radixSort(sorted, numbers, 0, count);
      // Only a thread that has taken turns at several files needs more.
      if (IntStream.range(1, count).anyMatch(i -> origins.getLong(i) < origins.getLong(i - 1))) {
        for (int from = 0, to = 1; from < count; from = to++) {
          while (to < count && sorted[to] == sorted[from]) {
            to++;
          }
          LongArrays.mergeSort(
              numbers,
              from,
              to,
              (one, other) ->
                  Long.compare(origins.getLong((int) one), origins.getLong((int) other)));
        }
      }
      return numbers;
    }
  }
}
