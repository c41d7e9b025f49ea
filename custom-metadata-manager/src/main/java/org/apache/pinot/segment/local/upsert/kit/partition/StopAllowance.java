package org.apache.pinot.segment.local.upsert.kit.partition;

import com.google.common.collect.MapMaker;
import java.io.File;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** The time and the disk that all of a server's images may take together. */
public final class StopAllowance {
  private static final Duration TIME = Duration.ofMinutes(1);
  private static final Map<Object, StopAllowance> BY_SERVER = new MapMaker().weakKeys().makeMap();

  final long deadlineNanos;
  private final AtomicLong bytesLeft;

  public StopAllowance(Duration time, long bytes) {
    deadlineNanos = System.nanoTime() + time.toNanos();
    bytesLeft = new AtomicLong(bytes);
  }

  /** Takes what is the same for all tables of one server. The first to ask starts the clock. */
  public static StopAllowance of(Object server, File dataDirectory) {
    return BY_SERVER.computeIfAbsent(
        server, first -> new StopAllowance(TIME, dataDirectory.getUsableSpace() / 2));
  }

  boolean tryTake(long bytes) {
    return bytesLeft.getAndUpdate(left -> left >= bytes ? left - bytes : left) >= bytes;
  }
}
