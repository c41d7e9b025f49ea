package org.apache.pinot.segment.local.upsert.kit.visibility;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.pinot.common.metrics.ServerGauge;
import org.apache.pinot.common.metrics.ServerMeter;
import org.apache.pinot.segment.local.upsert.kit.metrics.PartitionMeters;
import org.apache.pinot.segment.local.upsert.kit.partition.PinotServer;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.local.upsert.kit.store.ValidDocs;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MutableRoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes down which rows a restart must find valid. These include the rows that only uncommitted
 * events have superseded, so a snapshot is right whenever it is taken, and only ever too generous
 * later on.
 */
public final class Snapshots {
  private static final Logger LOGGER = LoggerFactory.getLogger(Snapshots.class);

  private final KeyStore store;
  private final ValidRows validRows;
  private final PinotServer server;
  private final PartitionMeters meters;
  private final boolean hasDeletes;

  // By segment, the docs in each snapshot since the last report.
  private final Map<String, Integer> validWritten = new HashMap<>();
  private final Map<String, Integer> queryableWritten = new HashMap<>();

  private int missed;

  public Snapshots(
      KeyStore store,
      ValidRows validRows,
      PinotServer server,
      PartitionMeters meters,
      boolean hasDeletes) {
    this.store = store;
    this.validRows = validRows;
    this.server = server;
    this.meters = meters;
    this.hasDeletes = hasDeletes;
  }

  public boolean areTaken() {
    return validRows.takesSnapshots;
  }

  /**
   * Says whether every sealed segment's snapshot is now up to date.
   *
   * @param patience how long to wait, in all, for segments that Pinot has locked
   */
  public synchronized boolean take(Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    Predicate<View> written = view -> write(view, deadline);
    List<View> views = store.call(this::viewsOfChangedSegments);
    // Stock's preloading needs snapshots that share no key, so older ones must shrink first.
    Map<Boolean, List<View>> byHavingOne =
        views.stream().collect(Collectors.partitioningBy(view -> view.files.exist()));
    List<View> left = new ArrayList<>(views);
    byHavingOne.getOrDefault(true, List.of()).stream().filter(written).forEach(left::remove);
    List<View> first = byHavingOne.getOrDefault(false, List.of());
    if (left.size() == first.size()) {
      first.stream().filter(written).forEach(left::remove);
    }
    store.run(() -> left.forEach(view -> validRows.markChanged(view.tracked)));
    missed = left.size();
    return left.isEmpty();
  }

  private List<View> viewsOfChangedSegments() {
    Map<TrackedSegment, View> views = new LinkedHashMap<>();
    validRows.takeChanged().forEach(tracked -> views.put(tracked, new View(tracked)));
    if (!views.isEmpty()) {
      validRows.forEachHeldBack(
          store,
          location -> {
            View view = views.get(store.segmentAt(location));
            if (view != null) {
              view.add(location);
              // The row leaves the snapshot with a commit, which changes no bitmap here.
              validRows.markChanged(view.tracked);
            }
          });
    }
    return new ArrayList<>(views.values());
  }

  private boolean write(View view, long deadline) {
    String name = view.tracked.name;
    // The lock's holder may be slow, or be waiting for this thread.
    Lock lock = server.lockOf(name);
    if (!Uninterruptibles.tryLockUninterruptibly(
        lock, deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
      LOGGER.warn("Segment {} is being changed, so its snapshot is put off", name);
      return false;
    }
    try {
      if (!view.tracked.isSealed()) {
        return false;
      }
      view.files.write(view.valid, view.queryable);
      validWritten.put(name, view.valid.getCardinality());
      if (view.queryable != null) {
        queryableWritten.put(name, view.queryable.getCardinality());
      }
      return true;
    } catch (IOException | RuntimeException e) {
      LOGGER.warn("Cannot write the snapshot of segment {}", name, e);
      return false;
    } finally {
      lock.unlock();
    }
  }

  /** Sets Pinot's metrics, which describe all that was written since the last consumer began. */
  public synchronized void report() {

    meters.set(ServerGauge.UPSERT_VALID_DOC_ID_SNAPSHOT_COUNT, validWritten.size());
    meters.set(ServerGauge.UPSERT_PRIMARY_KEYS_IN_SNAPSHOT_COUNT, sum(validWritten));
    meters.count(ServerMeter.UPSERT_MISSED_VALID_DOC_ID_SNAPSHOT_COUNT, missed);
    if (hasDeletes) {
      meters.set(ServerGauge.UPSERT_QUERYABLE_DOC_ID_SNAPSHOT_COUNT, queryableWritten.size());
      meters.set(ServerGauge.UPSERT_QUERYABLE_DOCS_IN_SNAPSHOT_COUNT, sum(queryableWritten));
      meters.count(ServerMeter.UPSERT_MISSED_QUERYABLE_DOC_ID_SNAPSHOT_COUNT, missed);
    }
    validWritten.clear();
    queryableWritten.clear();
  }

  private static long sum(Map<String, Integer> docs) {
    return docs.values().stream().mapToLong(Integer::longValue).sum();
  }

  private static final class View {
    final TrackedSegment tracked;
    final SnapshotFiles files;
    final MutableRoaringBitmap valid;
    final @Nullable MutableRoaringBitmap queryable;
    final boolean keepsTombstones;

    View(TrackedSegment tracked) {
      this.tracked = tracked;
      files = new SnapshotFiles(tracked.segment());
      ValidDocs docs = tracked.validDocs();
      valid = docs.copy(true);
      valid.or(docs.keptPages());
      // Pinot 1.5 compacts by this list unasked, and without a tombstone its key's older rows come
      // back. One with a state also has its key's fence and ids.
      keepsTombstones =
          !Feature.COMPACTION_KEEPS_TOMBSTONES.isPresent() || tracked.pages.hasStates();
      queryable = !docs.hasDeletes() ? null : keepsTombstones ? valid.clone() : docs.copy(false);
    }

    void add(long location) {
      valid.add(Location.docId(location));
      if (queryable != null && (keepsTombstones || !Location.isDeleted(location))) {
        queryable.add(Location.docId(location));
      }
    }
  }
}
