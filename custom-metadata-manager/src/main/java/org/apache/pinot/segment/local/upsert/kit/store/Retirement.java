package org.apache.pinot.segment.local.upsert.kit.store;

import java.util.function.Consumer;

/**
 * Takes a segment's keys out of the store. Those of a provisional one return to their previous
 * rows.
 */
public final class Retirement {
  private final KeyStore store;
  private final Consumer<TrackedSegment> beforeRetiring;

  /** The action runs under the lock, in one step with the segment's going. */
  public Retirement(KeyStore store, Consumer<TrackedSegment> beforeRetiring) {
    this.store = store;
    this.beforeRetiring = beforeRetiring;
  }

  /** Takes the lock for a few keys at a time. */
  public void remove(TrackedSegment leaving) {
    store.run(() -> store.dismiss(leaving));
    while (!store.call(() -> retireOnceReverted(leaving))) {
      store.forEachKey(key -> revert(key, leaving));
    }
  }

  /** One walk may not do: a segment that leaves at the same time can revert keys to this one. */
  private boolean retireOnceReverted(TrackedSegment leaving) {
    if (leaving.state() == SegmentState.GONE) {
      return true;
    } else if (leaving.isProvisional() && leaving.keyCount() > 0) {
      return false;
    }
    unlink(leaving);
    beforeRetiring.accept(leaving);
    store.retire(leaving);
    return true;
  }

  private void revert(KeyCursor key, TrackedSegment leaving) {
    if (!Location.isIn(key.location(), leaving)) {
      return;
    }
    long to = behind(leaving, key.location());
    TrackedSegment earlier = store.segmentAt(to);
    if (earlier != null && earlier.isAway() && earlier == leaving.replaces()) {
      // The same row, whose value could not be read again.
      store.move(key, null, to);
    } else {
      store.moveBack(key, to);
    }
  }

  /** Takes the segment's rows out of the middle of chains. */
  private void unlink(TrackedSegment leaving) {
    if (!leaving.isProvisional()) {
      return;
    }
    for (TrackedSegment other : store.segments(each -> each.isProvisional() && each != leaving)) {
      for (int docId = 0; docId < other.previous.docs(); docId++) {
        long previous = other.previous.get(docId);
        if (Location.isIn(previous, leaving)) {
          other.previous.set(docId, behind(leaving, previous));
        }
      }
    }
  }

  private static long behind(TrackedSegment leaving, long location) {
    long at = location;
    while (Location.isIn(at, leaving)) {
      at = leaving.previous.get(Location.docId(at));
    }
    return at;
  }
}
