package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Entries that are needed again soon. They stay in memory unless one key has very many. */
final class EntryLog implements AutoCloseable {
  private static final int MOST_BYTES = 8 << 20;

  private final Path directory;
  private final List<Entry> newest = new ArrayList<>();
  private final LongArrayList positions = new LongArrayList();
  private @Nullable ScratchFile older;
  private long bytes;

  EntryLog(Path directory) {
    this.directory = directory;
  }

  /** Gives the entry's number. */
  int add(Entry entry) {
    if (bytes > MOST_BYTES) {
      older = older == null ? new ScratchFile(directory) : older;
      ByteBuffer out = ByteBuffer.allocate((int) bytes);
      for (Entry each : newest) {
        positions.add(older.size() + out.position());
        each.writeTo(out);
      }
      older.append(out.flip());
      newest.clear();
      bytes = 0;
    }
    newest.add(entry);
    bytes += entry.size();
    return size() - 1;
  }

  int size() {
    return positions.size() + newest.size();
  }

  Entry get(int number) {
    if (older == null || number >= positions.size()) {
      return newest.get(number - positions.size());
    }
    long start = positions.getLong(number);
    long end = number + 1 < positions.size() ? positions.getLong(number + 1) : older.size();
    ByteBuffer in = ByteBuffer.allocate((int) (end - start));
    older.read(start, in);
    return Entry.readFrom(in.flip());
  }

  /** It can be used again. */
  @Override
  public void close() {
    newest.clear();
    positions.clear();
    bytes = 0;
    if (older != null) {
      older.close();
      older = null;
    }
  }
}
