package org.apache.pinot.segment.local.upsert.kit.segment;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** Counts the buffers of the column readers that all tables of a server keep open. */
public final class ReaderBuffers {
  private static final Map<ChunkReader, Long> OLDEST_FIRST = new LinkedHashMap<>();
  private static long total;

  private ReaderBuffers() {}

  public static synchronized long bytes() {
    return total;
  }

  /** Makes room by closing the oldest idle readers of any table; says whether there is some. */
  static synchronized boolean admit(ChunkReader reader, long bytes, long limit) {
    if (bytes == 0 || bytes > limit) {
      return bytes == 0;
    }
    Iterator<Map.Entry<ChunkReader, Long>> oldest = OLDEST_FIRST.entrySet().iterator();
    while (total + bytes > limit && oldest.hasNext()) {
      Map.Entry<ChunkReader, Long> other = oldest.next();
      if (other.getKey().closeIfIdle()) {
        total -= other.getValue();
        oldest.remove();
      }
    }
    if (total + bytes > limit) {
      return false;
    }
    OLDEST_FIRST.put(reader, bytes);
    total += bytes;
    return true;
  }

  static synchronized void release(ChunkReader reader) {
    total -= Objects.requireNonNullElse(OLDEST_FIRST.remove(reader), 0L);
  }
}
