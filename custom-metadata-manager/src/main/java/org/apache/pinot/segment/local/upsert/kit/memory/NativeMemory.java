package org.apache.pinot.segment.local.upsert.kit.memory;

import static org.apache.pinot.segment.spi.memory.unsafe.Unsafer.UNSAFE;

import java.nio.Buffer;
import java.nio.MappedByteBuffer;
import net.openhft.posix.MAdviseFlag;
import net.openhft.posix.PosixAPI;

/** The JDK's raw memory access; Java 11 offers no other that is this fast. */
final class NativeMemory {

  static final long BYTE_ARRAY_START = UNSAFE.arrayBaseOffset(byte[].class);
  private static final long BUFFER_ADDRESS_FIELD;
  private static final PosixAPI POSIX = PosixAPI.posix();

  static {
    try {
      BUFFER_ADDRESS_FIELD = UNSAFE.objectFieldOffset(Buffer.class.getDeclaredField("address"));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JVM gives no access to native memory", e);
    }
  }

  private NativeMemory() {}

  /** Binding to the C library takes a while, which no event should wait for. */
  static void load() {}

  /** A hint, which a system is free to ignore. */
  static void advise(long address, long bytes, MAdviseFlag advice) {
    POSIX.madvise(address, bytes, advice);
  }

  static long addressOf(MappedByteBuffer buffer) {
    return UNSAFE.getLong(buffer, BUFFER_ADDRESS_FIELD);
  }
}
