package org.apache.pinot.segment.local.upsert.kit.memory;

import com.google.common.io.ByteStreams;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.apache.commons.io.IOUtils;

/**
 * Reads what {@link ImageOutput} wrote. The outline is checked before any of it is given out, so no
 * damaged number asks for memory.
 */
public final class ImageInput extends DataInputStream {
  private final FileChannel file;
  private final long outlineBytes;
  private final int ofPages;
  private final List<Region> unfilled = new ArrayList<>();

  public ImageInput(FileChannel file) throws IOException {
    super(new BufferedInputStream(Channels.newInputStream(file)));
    this.file = file;
    ByteBuffer trailer = ByteBuffer.allocate(ImageOutput.TRAILER_BYTES);
    IOUtils.readFully(file.position(Math.max(0, file.size() - trailer.capacity())), trailer);
    outlineBytes = trailer.flip().getLong();
    int ofOutline = trailer.getInt();
    ofPages = trailer.getInt();
    require(outlineBytes > 0 && outlineBytes < file.size());
    CheckedInputStream outline =
        new CheckedInputStream(Channels.newInputStream(file.position(0)), new CRC32C());
    ByteStreams.exhaust(ByteStreams.limit(outline, outlineBytes));
    require((int) outline.getChecksum().getValue() == ofOutline);
    file.position(0);
  }

  /** Gives an empty region its size. It gets its content from {@link #finish}. */
  public void readRegion(Region region) throws IOException {
    unfilled.add(region);
    region.ensureBytes(readLong());
  }

  public void finish() throws IOException {
    file.position(outlineBytes);
    require(PageBlocks.read(unfilled, block -> IOUtils.readFully(file, block)) == ofPages);
    unfilled.clear();
  }

  private static void require(boolean isIntact) throws IOException {
    if (!isIntact) {
      throw new IOException("it is damaged, or was not finished");
    }
  }

  /** Releases the regions, unless they have been filled. */
  @Override
  public void close() throws IOException {
    unfilled.forEach(Region::release);
    super.close();
  }
}
