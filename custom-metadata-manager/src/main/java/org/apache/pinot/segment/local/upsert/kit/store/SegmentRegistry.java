package org.apache.pinot.segment.local.upsert.kit.store;

import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.index.IndexOwner;
import org.apache.pinot.segment.spi.IndexSegment;
import org.jspecify.annotations.Nullable;

/**
 * A partition's segments, and how many keys point to each. An index entry is live while its segment
 * is registered, so retiring a segment removes all its keys at once.
 */
final class SegmentRegistry implements IndexOwner {
  private final Int2ObjectOpenHashMap<TrackedSegment> byNumber = new Int2ObjectOpenHashMap<>();
  private final Set<TrackedSegment> all = ConcurrentHashMap.newKeySet();
  private final Map<IndexSegment, TrackedSegment> readable = new ConcurrentHashMap<>();
  private final AtomicLong keys = new AtomicLong();
  private final EncodedKey storedKey = new EncodedKey();

  /** The segments of an image that have not come yet, by number. Their entries are live. */
  private final Int2ObjectOpenHashMap<ImagedSegment> expected = new Int2ObjectOpenHashMap<>();

  private volatile long expectedKeys;
  private int lastNumber;

  int nextNumber() {
    lastNumber = Math.incrementExact(lastNumber);
    return lastNumber;
  }

  void expect(List<ImagedSegment> imaged, int lastUsedNumber) {
    imaged.forEach(each -> expected.put(each.number, each));
    expectedKeys = imaged.stream().mapToLong(each -> each.keys).sum();
    lastNumber = lastUsedNumber;
  }

  void expectNoLonger(ImagedSegment imaged) {
    if (expected.remove(imaged.number) != null) {
      countExpected(-imaged.keys);
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the lock's holder writes.
  private void countExpected(long more) {
    expectedKeys += more;
  }

  void count(TrackedSegment tracked, long more) {
    tracked.keys += more;
    keys.addAndGet(more);
  }

  /** Needs no lock. */
  long keyCount() {
    return keys.get();
  }

  void add(TrackedSegment tracked) {
    byNumber.put(tracked.number, tracked);
    all.add(tracked);
    readable.put(tracked.segment(), tracked);
  }

  /** Needs no lock. */
  @Nullable TrackedSegment find(IndexSegment segment) {
    return readable.get(segment);
  }

  void change(TrackedSegment tracked, SegmentState next) {
    IndexSegment segment = tracked.isReadable() ? tracked.segment() : null;
    tracked.become(next);
    if (segment != null && !tracked.isReadable()) {
      readable.remove(segment);
    }
    if (next == SegmentState.GONE) {
      all.remove(tracked);
      byNumber.remove(tracked.number);
      keys.addAndGet(-tracked.keys);
    }
  }

  /** The segment of a location, or null if the location is not live. */
  @Nullable TrackedSegment at(long location) {
    int number = Location.segmentNumber(location);
    return number == 0 ? null : byNumber.get(number);
  }

  Collection<TrackedSegment> all() {
    return Collections.unmodifiableSet(all);
  }

  /** Oldest first. Needs no lock. */
  List<TrackedSegment> matching(Predicate<TrackedSegment> filter) {
    return all.stream()
        .filter(filter)
        .sorted(Comparator.comparingInt(tracked -> tracked.number))
        .collect(Collectors.toList());
  }

  /** Counts a key that moved; null stands for not being in the index. */
  void countMove(@Nullable TrackedSegment from, @Nullable TrackedSegment to) {
    if (to != null) {
      to.keys++;
    }
    if (from != null) {
      from.keys--;
    }
    if (from == null || to == null) {
      // Only the lock's holder writes, so a fence would buy nothing.
      keys.lazySet(keys.get() + (to == null ? -1 : 1));
    }
  }

  @Override
  public boolean isLive(long location) {
    return at(location) != null || expected.containsKey(Location.segmentNumber(location));
  }

  @Override
  public boolean withdraws(long location) {
    ImagedSegment imaged =
        expected.isEmpty() ? null : expected.get(Location.segmentNumber(location));
    if (imaged != null) {
      imaged.toEnter.add(Location.docId(location));
      imaged.keys--;
      countExpected(-1);
    }
    return imaged != null;
  }

  /** Needs no lock. */
  @Override
  public long liveEntries() {
    return keys.get() + expectedKeys;
  }

  @Override
  public boolean mayHold(long location, EncodedKey key) {
    TrackedSegment tracked = at(location);
    int docId = Location.docId(location);
    if (tracked == null || !tracked.isReadable() || !tracked.hasWritten(docId)) {
      return true;
    }
    tracked.columns().readKey(docId, storedKey);
    return storedKey.isSameAs(key);
  }

  @Override
  public boolean canConfirm(long location) {
    TrackedSegment tracked = at(location);
    return tracked != null && (tracked.isLoading() || tracked.state() == SegmentState.SEALED);
  }
}
