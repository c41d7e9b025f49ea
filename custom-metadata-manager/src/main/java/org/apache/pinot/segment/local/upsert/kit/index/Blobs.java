package org.apache.pinot.segment.local.upsert.kit.index;

import java.io.IOException;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageInput;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageOutput;
import org.apache.pinot.segment.local.upsert.kit.memory.Region;

/** A shard's keys and comparison values of varying length, each behind its length, end to end. */
final class Blobs {

  private final Region region;
  private int end;
  private int wasted;

  Blobs(Region region) {
    this.region = region;
  }

  static int sizeOf(int length) {
    if (length > KeyIndex.MAX_BYTES) {
      throw new IllegalArgumentException(
          "A key or comparison value may have "
              + KeyIndex.MAX_BYTES
              + " bytes, but this has "
              + length);
    }
    return (length + 2 * Integer.BYTES - 1) & -Integer.BYTES;
  }

  int usedBytes() {
    return end;
  }

  boolean isWasteful() {
    return wasted > Math.max(Region.PAGE_BYTES, end / 4);
  }

  void reserve(int bytes) {
    region.ensureBytes((long) end + bytes);
  }

  int sizeAt(int offset) {
    return sizeOf(region.getInt(offset));
  }

  byte[] read(int offset) {
    return region.getBytes(offset + Integer.BYTES, region.getInt(offset));
  }

  /** Writes into reserved room, and returns the offset. */
  int append(byte[] bytes) {
    int offset = end;
    write(offset, bytes);
    end += sizeOf(bytes.length);
    return offset;
  }

  /** Writes in place where that fits exactly, else into reserved room; returns the offset. */
  int replace(int offset, byte[] bytes) {
    if (sizeAt(offset) == sizeOf(bytes.length)) {
      write(offset, bytes);
      return offset;
    }
    discard(offset);
    return append(bytes);
  }

  void discard(int offset) {
    wasted += sizeAt(offset);
  }

  private void write(int offset, byte[] bytes) {
    region.setInt(offset, bytes.length);
    region.setBytes(offset + Integer.BYTES, bytes);
  }

  void release() {
    region.release();
  }

  void writeTo(ImageOutput image) throws IOException {
    image.writeRegion(region);
    image.writeInt(end);
    image.writeInt(wasted);
  }

  void readFrom(ImageInput image) throws IOException {
    image.readRegion(region);
    end = image.readInt();
    wasted = image.readInt();
  }
}
