package org.apache.pinot.segment.local.upsert.kit.partition;

import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.index.Liveness;
import org.apache.pinot.segment.local.upsert.kit.memory.Region;
import org.apache.pinot.segment.spi.IndexSegment;
import org.jspecify.annotations.Nullable;

/**
 * A partition's segments, and how many keys point to each. An index entry is live while its segment
 * is registered, so retiring a segment removes all its keys at once.
 */
final class SegmentRegistry implements Liveness {
  private final Int2ObjectOpenHashMap<TrackedSegment> byNumber = new Int2ObjectOpenHashMap<>();
  private final Map<IndexSegment, TrackedSegment> bySegment = new ConcurrentHashMap<>();
  private final AtomicLong keys = new AtomicLong();
  private int lastNumber;

  TrackedSegment register(IndexSegment segment, long creationTime, @Nullable Region previous) {
    lastNumber = Math.incrementExact(lastNumber);
    TrackedSegment tracked = new TrackedSegment(lastNumber, segment, creationTime, previous);
    byNumber.put(tracked.number, tracked);
    bySegment.put(segment, tracked);
    return tracked;
  }

  /** Needs no lock. */
  @Nullable TrackedSegment find(IndexSegment segment) {
    return bySegment.get(segment);
  }

  /** The segment of a location, or null if the location is not live. */
  @Nullable TrackedSegment at(long location) {
    return byNumber.get(Location.segmentNumber(location));
  }

  List<TrackedSegment> readable(Predicate<TrackedSegment> filter) {
    return bySegment.values().stream().filter(filter).collect(Collectors.toList());
  }

  /** Counts a key that moved; null stands for not being in the index. */
  void countMove(@Nullable TrackedSegment from, @Nullable TrackedSegment to) {
    if (to != null) {
      to.keys++;
    }
    if (from != null && --from.keys == 0 && !from.isReadable()) {
      byNumber.remove(from.number);
    }
    if (from == null || to == null) {
      // Only the lock's holder writes, so a fence would buy nothing.
      keys.lazySet(keys.get() + (to == null ? -1 : 1));
    }
  }

  /** Lets go of the segment. Its keys go with it, unless they are kept until they expire. */
  void retire(TrackedSegment tracked, boolean keepKeys) {
    bySegment.remove(tracked.segment());
    tracked.letGo();
    if (!keepKeys || tracked.keys == 0) {
      byNumber.remove(tracked.number);
      keys.addAndGet(-tracked.keys);
    }
  }

  void clear() {
    byNumber.clear();
    bySegment.clear();
    keys.set(0);
  }

  @Override
  public boolean isLive(long location) {
    return at(location) != null;
  }

  /** Needs no lock. */
  @Override
  public long liveEntries() {
    return keys.get();
  }
}
