package org.apache.pinot.segment.local.upsert.kit.inprocess.function;

import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.pinot.spi.annotations.ScalarFunction;

/** Pinot finds functions only in a package of this name. */
public final class TestFunctions {
  private static final AtomicBoolean MISSING = new AtomicBoolean();

  private TestFunctions() {}

  public static void failOnce() {
    MISSING.set(true);
  }

  @ScalarFunction
  public static long needsALibrary(long value) {
    if (MISSING.getAndSet(false)) {
      throw new NoClassDefFoundError("some/Library");
    }
    return value;
  }
}
