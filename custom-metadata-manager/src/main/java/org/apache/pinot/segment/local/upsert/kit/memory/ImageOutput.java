package org.apache.pinot.segment.local.upsert.kit.memory;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import java.util.zip.Checksum;

/**
 * Writes a file of native memory.
 *
 * <pre>
 * the outline  what was written to this stream, with each region's size in its place
 * the pages    of those regions, in their order
 * 16 bytes     the outline's length, its CRC32C, and that of the pages
 * </pre>
 */
public final class ImageOutput extends DataOutputStream {
  static final int TRAILER_BYTES = Long.BYTES + 2 * Integer.BYTES;

  private final FileChannel file;
  private final Checksum ofOutline;
  private final long deadlineNanos;
  private final List<Region> regions = new ArrayList<>();

  public ImageOutput(FileChannel file, long deadlineNanos) {
    this(file, new CRC32C(), deadlineNanos);
  }

  private ImageOutput(FileChannel file, Checksum ofOutline, long deadlineNanos) {
    super(
        new BufferedOutputStream(
            new CheckedOutputStream(Channels.newOutputStream(file), ofOutline)));
    this.file = file;
    this.ofOutline = ofOutline;
    this.deadlineNanos = deadlineNanos;
  }

  /** The region must not change until {@link #finish}. */
  public void writeRegion(Region region) throws IOException {
    writeLong(region.bytes());
    regions.add(region);
  }

  public long regionBytes() {
    return regions.stream().mapToLong(Region::bytes).sum();
  }

  public void requireTime() throws IOException {
    if (System.nanoTime() - deadlineNanos >= 0) {
      throw new IOException("the time for it is up");
    }
  }

  public void finish() throws IOException {
    flush();
    long outlineBytes = file.position();
    int ofPages = PageBlocks.write(regions, this::writeBlock);
    writeBlock(
        ByteBuffer.allocate(TRAILER_BYTES)
            .putLong(outlineBytes)
            .putInt((int) ofOutline.getValue())
            .putInt(ofPages)
            .flip());
  }

  private void writeBlock(ByteBuffer block) throws IOException {
    requireTime();
    while (block.hasRemaining()) {
      file.write(block);
    }
  }
}
