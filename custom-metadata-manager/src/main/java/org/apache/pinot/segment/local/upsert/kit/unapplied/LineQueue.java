package org.apache.pinot.segment.local.upsert.kit.unapplied;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;

/** Lines on their way from a consumer, which never waits for room. */
final class LineQueue {
  private static final int MOST_BYTES = 16 << 20;

  private final Queue<byte[]> lines = new ConcurrentLinkedQueue<>();
  private final Semaphore room = new Semaphore(MOST_BYTES);

  /** False if there is no room. */
  boolean offer(byte[] line) {
    return room.tryAcquire(line.length) && lines.add(line);
  }

  List<byte[]> takeAll() {
    List<byte[]> taken = new ArrayList<>();
    int bytes = 0;
    for (byte[] line = lines.poll(); line != null; line = lines.poll()) {
      taken.add(line);
      bytes += line.length;
    }
    room.release(bytes);
    return taken;
  }
}
