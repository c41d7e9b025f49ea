package org.apache.pinot.segment.local.upsert.kit.memory;

import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** How much anonymous memory one table's index may hold, what it holds, and where the rest goes. */
public final class MemoryBudget {
  public static final long UNLIMITED = Long.MAX_VALUE;
  private static final AtomicLong SERVER_BYTES = new AtomicLong();

  private final long tableLimit;
  private final long serverLimit;
  private final Path spillDir;
  private final AtomicLong tableBytes = new AtomicLong();
  private final AtomicLong spilledBytes = new AtomicLong();
  private final @Nullable MemoryBudget whole;

  public MemoryBudget(long tableLimit, long serverLimit, Path spillDir) {
    this(tableLimit, serverLimit, spillDir, null);
  }

  private MemoryBudget(
      long tableLimit, long serverLimit, Path spillDir, @Nullable MemoryBudget whole) {
    this.whole = whole;
    this.tableLimit = tableLimit;
    this.serverLimit = serverLimit;
    this.spillDir = spillDir;
    NativeMemory.load();
  }

  /** A part of this budget, past which its user goes to files. */
  public MemoryBudget share(long limit) {
    return new MemoryBudget(limit, serverLimit, spillDir, this);
  }

  public long bytesInMemory() {
    return tableBytes.get();
  }

  public long bytesSpilled() {
    return spilledBytes.get();
  }

  Path spillDir() {
    return spillDir;
  }

  boolean tryTake(long bytes) {
    if (!tryAdd(tableBytes, bytes, tableLimit)) {
      return false;
    }
    if (whole == null ? !tryAdd(SERVER_BYTES, bytes, serverLimit) : !whole.tryTake(bytes)) {
      tableBytes.addAndGet(-bytes);
      return false;
    }
    return true;
  }

  void giveBack(long bytes) {
    tableBytes.addAndGet(-bytes);
    if (whole == null) {
      SERVER_BYTES.addAndGet(-bytes);
    } else {
      whole.giveBack(bytes);
    }
  }

  void addSpilled(long bytes) {
    (whole == null ? this : whole).spilledBytes.addAndGet(bytes);
  }

  private static boolean tryAdd(AtomicLong used, long bytes, long limit) {
    long before = used.getAndUpdate(now -> now <= limit - bytes ? now + bytes : now);
    return before <= limit - bytes;
  }
}
