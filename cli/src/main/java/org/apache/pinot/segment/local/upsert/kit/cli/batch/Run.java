package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Range;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Entries in a file, in the order of their words and origins. */
final class Run {
  private static final int BUFFER_BYTES = 32 << 10;

  private final ScratchFile file;

  /** By cell, where it begins. The last is the run's end. */
  private final long[] cells;

  private final long[] starts;

  Run(ScratchFile file, long[] cells, long[] starts) {
    this.file = file;
    this.cells = cells;
    this.starts = starts;
  }

  void addSizesTo(Map<Long, Long> byCell) {
    for (int i = 0; i < cells.length; i++) {
      byCell.merge(cells[i], starts[i + 1] - starts[i], Long::sum);
    }
  }

  long bytesIn(Range<Long> slice) {
    return startOf(slice.upperEndpoint()) - startOf(slice.lowerEndpoint());
  }

  private long startOf(long cell) {
    int found = Arrays.binarySearch(cells, cell);
    return starts[found < 0 ? -found - 1 : found];
  }

  Iterator<Entry> read(Range<Long> slice) {
    long end = startOf(slice.upperEndpoint());
    return new AbstractIterator<>() {
      private long next = startOf(slice.lowerEndpoint());
      private ByteBuffer buffer =
          ByteBuffer.allocate((int) Math.min(BUFFER_BYTES, end - next)).flip();

      @Override
      protected @Nullable Entry computeNext() {
        if (next == end && !buffer.hasRemaining()) {
          return endOfData();
        }
        require(Integer.BYTES);
        require(buffer.getInt(buffer.position()));
        return Entry.readFrom(buffer);
      }

      private void require(int bytes) {
        if (buffer.remaining() < bytes) {
          buffer =
              bytes > buffer.capacity() ? ByteBuffer.allocate(bytes).put(buffer) : buffer.compact();
          int more = (int) Math.min(buffer.remaining(), end - next);
          file.read(next, buffer.limit(buffer.position() + more));
          next += more;
          buffer.flip();
        }
      }
    };
  }
}
