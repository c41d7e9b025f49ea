package org.apache.pinot.segment.local.upsert.kit.memory;

import static org.apache.pinot.segment.local.upsert.kit.memory.NativeMemory.BYTE_ARRAY_START;
import static org.apache.pinot.segment.spi.memory.unsafe.Unsafer.UNSAFE;

import java.util.Objects;

/**
 * A copy of some bytes in native memory, with numbers in the machine's order. A read out of bounds
 * or after {@link #free} throws. One thread uses it at a time.
 */
public final class NativeBytes {
  private final long address;
  private int length;

  /** Throws an OutOfMemoryError if the system has no memory for them. */
  public NativeBytes(byte[] bytes, int length) {
    Objects.checkFromIndexSize(0, length, bytes.length);
    address = UNSAFE.allocateMemory(length);
    this.length = length;
    UNSAFE.copyMemory(bytes, BYTE_ARRAY_START, null, address, length);
  }

  /** 0 once freed. */
  public int length() {
    return length;
  }

  public int getInt(int offset) {
    return UNSAFE.getInt(addressOf(offset, Integer.BYTES));
  }

  public long getLong(int offset) {
    return UNSAFE.getLong(addressOf(offset, Long.BYTES));
  }

  public byte[] getBytes(int offset, int count) {
    long start = addressOf(offset, count);
    byte[] bytes = new byte[count];
    UNSAFE.copyMemory(null, start, bytes, BYTE_ARRAY_START, count);
    return bytes;
  }

  public void free() {
    if (length > 0) {
      length = 0;
      UNSAFE.freeMemory(address);
    }
  }

  private long addressOf(int offset, int count) {
    return address + Objects.checkFromIndexSize(offset, count, length);
  }
}
