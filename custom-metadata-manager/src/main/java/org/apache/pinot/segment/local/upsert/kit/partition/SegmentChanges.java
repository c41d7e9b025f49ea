package org.apache.pinot.segment.local.upsert.kit.partition;

import com.google.common.collect.Iterables;
import java.util.concurrent.Executor;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.kit.store.ImagedSegment;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Retirement;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.jspecify.annotations.Nullable;

/** Loads and removes a partition's segments. Each method runs as a job on that segment's name. */
final class SegmentChanges {
  private final KeyStore store;
  private final Attendance attendance;
  private final TablePolicy policy;
  private final PartitionImage image;
  private final SegmentLoader loader;
  private final Retirement retirement;

  SegmentChanges(KeyStore store, Attendance attendance, TablePolicy policy, PartitionImage image) {
    this.image = image;
    this.store = store;
    this.attendance = attendance;
    this.policy = policy;
    loader = policy.loader();
    retirement = new Retirement(store, policy::forget);
  }

  /** Not the segment that Pinot passes as the old one, which may be a copy that failed to load. */
  @Nullable TrackedSegment named(String name) {
    return Iterables.getLast(store.segments(each -> each.name.equals(name)), null);
  }

  /** Loads a segment, and dismisses its namesake. If this throws, no key has changed. */
  void load(
      ImmutableSegmentImpl segment,
      @Nullable TrackedSegment old,
      boolean preloading,
      Executor showing) {
    ImagedSegment imaged = image.claim(segment);
    SegmentLoader.Load load;
    TrackedSegment loading;
    try {
      load = imaged != null ? loader.restore(segment, imaged) : plan(segment, old, preloading);
      long created = loader.creationTimeOf(segment);
      loading =
          store.call(
              () ->
                  imaged != null
                      ? store.image.register(
                          segment, created, loader.stateColumnOf(segment), imaged)
                      : store.register(segment, created, old));
    } catch (RuntimeException | Error e) {
      if (imaged != null) {
        image.abandon(imaged);
      }
      throw e;
    }
    try {
      load.enterRows(loading);
    } catch (RuntimeException | Error e) {
      retirement.remove(loading);
      load.undo();
      throw e;
    }
    Runnable seal =
        () -> {
          store.seal(loading);
          load.complete(loading);
          dismiss(old);
        };
    showing.execute(() -> store.run(seal));
  }

  private SegmentLoader.Load plan(
      ImmutableSegmentImpl segment, @Nullable TrackedSegment old, boolean preloading) {
    if (old == null || old.isAway()) {
      return loader.add(segment, old, preloading);
    }
    return old.isConsuming() ? loader.commit(segment, old) : loader.refresh(segment, old);
  }

  /** A segment without rows has come, which Pinot gives no bitmaps. */
  void loadNothing(ImmutableSegment empty, @Nullable TrackedSegment old) {
    image.claim(empty);
    store.run(() -> dismiss(old));
  }

  private void dismiss(@Nullable TrackedSegment old) {
    if (old != null) {
      store.dismiss(old);
    }
  }

  /** Removes a segment whose copy has taken its place, with the keys that the copy did not take. */
  void removeReplaced(TrackedSegment old) {
    boolean heldKeysWhole = !old.isSealed();
    remove(old);
    if (heldKeysWhole) {
      store.shedWholeKeys();
    }
  }

  /** For a segment that Pinot unloads, be it for good or for a reset. */
  void unload(TrackedSegment leaving) {
    store.run(() -> store.dismiss(leaving));
    if (leaving.isSealed()
        && attendance.isExpectedBack(leaving.name)
        && policy.keepsKeysOf(leaving)) {
      policy.release(leaving);
      store.run(() -> store.setAway(leaving));
      attendance.watchThoseAway();
    } else {
      remove(leaving);
    }
  }

  /** The keys of a consuming segment return to their previous rows, and the others go. */
  private void remove(TrackedSegment leaving) {
    if (leaving.isReadable()) {
      policy.release(leaving);
    }
    retirement.remove(leaving);
  }
}
