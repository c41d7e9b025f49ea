package org.apache.pinot.segment.local.upsert.kit.memory;

import static org.apache.pinot.segment.spi.memory.unsafe.Unsafer.UNSAFE;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import net.openhft.posix.MAdviseFlag;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A slab in a memory-mapped scratch file. The file is unlinked as soon as it is open, so the system
 * removes it on close and after a crash alike, and nothing can read it again.
 */
final class FileSlab extends Slab {
  private static final Logger LOGGER = LoggerFactory.getLogger(FileSlab.class);
  private static final byte[] ZEROS = new byte[Page.BYTES];

  private final MemoryBudget budget;
  private final RandomAccessFile file;
  private final MappedByteBuffer mapping;

  private FileSlab(MemoryBudget budget, RandomAccessFile file) throws IOException {
    this.budget = budget;
    this.file = file;
    mapping = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, BYTES);
    // Reading ahead would only push other pages of the index out of the cache.
    NativeMemory.advise(NativeMemory.addressOf(mapping), BYTES, MAdviseFlag.MADV_RANDOM);
  }

  static FileSlab create(MemoryBudget budget) {
    RandomAccessFile file = null;
    try {
      Path path = Files.createDirectories(budget.spillDir()).resolve(UUID.randomUUID() + ".spill");
      file = new RandomAccessFile(path.toFile(), "rw");
      Files.delete(path);
      return new FileSlab(budget, file);
    } catch (IOException e) {
      if (file != null) {
        close(file);
      }
      throw cannotSpill(budget, e);
    }
  }

  @Override
  boolean isSpilled() {
    return true;
  }

  @Override
  long back(long offset) {
    // A full disk fails this write; a write through the mapping would kill the JVM instead.
    try {
      file.seek(offset);
      file.write(ZEROS);
    } catch (IOException e) {
      throw cannotSpill(budget, e);
    }
    budget.addSpilled(Page.BYTES);
    return NativeMemory.addressOf(mapping) + offset;
  }

  @Override
  void free() {
    UNSAFE.invokeCleaner(mapping);
    budget.addSpilled(-cutBytes());
    close(file);
  }

  private static void close(RandomAccessFile file) {
    try {
      file.close();
    } catch (IOException e) {
      LOGGER.warn("Could not close a spill file of the key index", e);
    }
  }

  private static IndexMemoryError cannotSpill(MemoryBudget budget, IOException cause) {
    return new IndexMemoryError(
        "it is at its memory cap, and cannot spill to " + budget.spillDir() + " (" + cause + ")",
        cause);
  }
}
