package org.apache.pinot.segment.local.upsert.kit.memory;

import static org.apache.pinot.segment.spi.memory.unsafe.Unsafer.UNSAFE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.apache.commons.lang3.function.FailableConsumer;

/**
 * Moves regions' pages through a buffer that fits the processor's cache, and gives their CRC32C.
 */
final class PageBlocks {
  private static final int BLOCK_BYTES = 8 * Page.BYTES;

  private PageBlocks() {}

  static int write(List<Region> regions, FailableConsumer<ByteBuffer, IOException> sink)
      throws IOException {
    return forEachBlock(regions, true, sink);
  }

  static int read(List<Region> regions, FailableConsumer<ByteBuffer, IOException> source)
      throws IOException {
    return forEachBlock(regions, false, source);
  }

  private static int forEachBlock(
      List<Region> regions, boolean writes, FailableConsumer<ByteBuffer, IOException> file)
      throws IOException {
    ByteBuffer block = ByteBuffer.allocateDirect(BLOCK_BYTES);
    long buffer = NativeMemory.addressOf((MappedByteBuffer) block);
    Checksum checksum = new CRC32C();
    for (Region region : regions) {
      for (long start = 0; start < region.bytes(); start += BLOCK_BYTES) {
        int bytes = (int) Math.min(BLOCK_BYTES, region.bytes() - start);
        if (!writes) {
          file.accept(block.clear().limit(bytes));
        }
        for (int at = 0; at < bytes; at += Page.BYTES) {
          long page = region.addressOfPage((int) ((start + at) >> Page.SHIFT));
          UNSAFE.copyMemory(writes ? page : buffer + at, writes ? buffer + at : page, Page.BYTES);
        }
        checksum.update(block.clear().limit(bytes));
        if (writes) {
          file.accept(block.flip());
        }
      }
    }
    return (int) checksum.getValue();
  }
}
