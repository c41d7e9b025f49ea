package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.base.Preconditions;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.commons.lang3.function.Failable;

/** A file without a name, so that it goes with the process however that ends. */
final class ScratchFile implements AutoCloseable {
  /** A channel copies all that it is given into native memory. */
  private static final int MOST_AT_ONCE = 1 << 20;

  private final FileChannel channel;
  private long size;

  ScratchFile(Path directory) {
    channel =
        Failable.get(
            () ->
                FileChannel.open(
                    Files.createTempFile(directory, "spill", ""),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE));
  }

  long size() {
    return size;
  }

  /** For one thread at a time. */
  void append(ByteBuffer bytes) {
    while (bytes.hasRemaining()) {
      int written = Failable.getAsInt(() -> channel.write(part(bytes), size));
      bytes.position(bytes.position() + written);
      size += written;
    }
  }

  /** Fills the buffer. */
  void read(long position, ByteBuffer into) {
    long start = position - into.position();
    while (into.hasRemaining()) {
      int read = Failable.getAsInt(() -> channel.read(part(into), start + into.position()));
      Preconditions.checkState(read >= 0, "A scratch file was cut off");
      into.position(into.position() + read);
    }
  }

  private static ByteBuffer part(ByteBuffer whole) {
    return whole.slice(whole.position(), Math.min(whole.remaining(), MOST_AT_ONCE));
  }

  @Override
  public void close() {
    Failable.run(channel::close);
  }
}
