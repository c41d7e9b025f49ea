package org.apache.pinot.segment.local.upsert.kit.memory;

import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.MappedByteBuffer;
import net.openhft.posix.MAdviseFlag;
import net.openhft.posix.PosixAPI;
import sun.misc.Unsafe;

/** The JDK's raw memory access; Java 11 offers no other that is this fast. */
final class NativeMemory {
  static final Unsafe UNSAFE;
  static final long BYTE_ARRAY_START = Unsafe.ARRAY_BYTE_BASE_OFFSET;
  private static final long BUFFER_ADDRESS_FIELD;
  private static final PosixAPI POSIX = PosixAPI.posix();

  static {
    try {
      Field instance = Unsafe.class.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      UNSAFE = (Unsafe) instance.get(null);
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
