package org.apache.pinot.segment.local.upsert.kit.store;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyForm;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.index.IndexKind;
import org.apache.pinot.segment.local.upsert.kit.index.KeyIndex;
import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;
import org.apache.pinot.segment.local.upsert.kit.segment.ReadLimits;
import org.apache.pinot.segment.local.upsert.kit.segment.RowBatch;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentColumns;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.spi.IndexSegment;
import org.jspecify.annotations.Nullable;

/**
 * Where each key of one partition is.
 *
 * <p>Everything here is read and changed under one lock, unless it says otherwise. A readable
 * segment is not destroyed, and stops being readable only under the lock, so the lock's holder may
 * read any of them. Long jobs take the lock for one batch or shard at a time; it is fair, so that
 * the consumer gets in between.
 */
public final class KeyStore {
  public final StoreImage image;

  /** Walks take turns outside the lock, so that one reads its next rows while another enters. */
  final Lock turnOfWalks = new ReentrantLock(true);

  private final ReentrantLock lock = new ReentrantLock(true);
  private final SegmentRegistry segments = new SegmentRegistry();
  private final IndexedColumns columns;
  private final ReadLimits readLimits;
  private final MoveListener listener;
  private final PagePool pool;
  private final KeyIndex index;
  private final Reclaimer reclaimer;
  private final AtomicLong segmentChanges = new AtomicLong();
  private volatile boolean stopped;

  public KeyStore(
      IndexedColumns columns,
      IndexKind kind,
      MemoryBudget budget,
      ReadLimits readLimits,
      MoveListener listener) {
    this.columns = columns;
    this.readLimits = readLimits;
    this.listener = listener;
    pool = new PagePool(budget);
    index = kind.newIndex(pool, segments);
    reclaimer = new Reclaimer(this, segments, index, pool);
    image = new StoreImage(this, segments, index, pool, reclaimer);
  }

  /** Runs under the lock; ends the calling job with a CancellationException after a stop. */
  public <T> T call(Supplier<T> step) {
    lock.lock();
    try {
      requireRunning();
      return step.get();
    } finally {
      lock.unlock();
    }
  }

  /** As {@link #call}, for a step that an event takes, which must allocate nothing. */
  public boolean test(BooleanSupplier step) {
    lock.lock();
    try {
      requireRunning();
      return step.getAsBoolean();
    } finally {
      lock.unlock();
    }
  }

  /** As {@link #call}, for a step that reads no segment's rows, and so may follow a stop. */
  public <T> T callEvenIfStopped(Supplier<T> step) {
    lock.lock();
    try {
      return step.get();
    } finally {
      lock.unlock();
    }
  }

  /** Throws a CancellationException after a stop. */
  public void requireRunning() {
    if (stopped) {
      throw new CancellationException("The table is shutting down");
    }
  }

  /** As {@link #call}. */
  public void run(Runnable step) {
    test(
        () -> {
          step.run();
          return true;
        });
  }

  /** Needs no lock. */
  public boolean isStopped() {
    return stopped;
  }

  /** Runs a job without the lock, and lets a stop end it quietly. */
  public void unlessStopped(Runnable work) {
    try {
      if (!isStopped()) {
        work.run();
      }
    } catch (CancellationException cutShort) {
      if (!isStopped()) {
        throw cutShort;
      }
    }
  }

  /** Ends all work: once this returns, no step under the lock reads a segment or the index. */
  public void stop() {
    lock.lock();
    try {
      stopped = true;
    } finally {
      lock.unlock();
    }
  }

  public void close() {
    lock.lock();
    try {
      stopped = true;
      for (TrackedSegment tracked : segments.matching(any -> true)) {
        dismiss(tracked);
        retire(tracked);
      }
      pool.close();
    } finally {
      lock.unlock();
    }
  }

  /** Needs no lock. */
  public KeyCursor newCursor() {
    return new KeyCursor(this, index.newEntry());
  }

  /**
   * The one way in which a key moves. If memory runs out, nothing has changed.
   *
   * @param value null to keep the one that the key has, which needs no memory
   * @param to {@link Location#NONE} removes the key
   */
  public void move(KeyCursor key, @Nullable ComparisonValue value, long to) {
    assert lock.isHeldByCurrentThread();
    long from = key.location();
    TrackedSegment source = segments.at(from);
    TrackedSegment target = segments.at(to);
    if (value != null) {
      key.entry.put(value, to);
    } else {
      key.entry.relocate(target == null ? Location.REMOVED : to);
    }
    segments.countMove(source, target);
    listener.moved(source, from, target, to);
  }

  /** As {@link #move} for a row of a load, if {@link KeyIndex#addIfNew} takes its key. */
  boolean addIfNew(RowBatch batch, int row, TrackedSegment loading) {
    long location = Location.of(loading, batch.docIds[row], batch.deleted[row]);
    boolean isAdded = index.addIfNew(batch.keys[row], batch.comparisons[row], location);
    if (isAdded) {
      segments.countMove(null, loading);
      listener.moved(null, Location.NONE, loading, location);
    }
    return isAdded;
  }

  /** Moves a key to a row whose value is read when it is next needed. It cannot fail. */
  public void moveBack(KeyCursor key, long to) {
    key.entry.dropComparison();
    move(key, null, to);
  }

  /** Removes a key and tells no listener, so that its row stays as it is. */
  public void forget(KeyCursor key) {
    assert lock.isHeldByCurrentThread();
    TrackedSegment holder = Objects.requireNonNull(key.holder());
    holder.noteUnindexedRows();
    segments.countMove(holder, null);
    key.entry.relocate(Location.REMOVED);
  }

  /** Reads a row's comparison value from its segment; false if that cannot be read. */
  public boolean readComparison(long location, ComparisonValue out) {
    TrackedSegment tracked = segments.at(location);
    if (tracked == null || !tracked.isReadable()) {
      return false;
    }
    if (tracked.hasWritten(Location.docId(location))) {
      tracked.columns().readComparison(Location.docId(location), out);
    } else {
      out.copy(tracked.newestValue);
    }
    return true;
  }

  void touch(RowBatch batch) {
    index.touch(batch.keys, batch.count);
  }

  /** See {@link KeyIndex#groupBits}. Needs no lock. */
  int groupBits(KeyForm form) {
    return columns.comparisons().isBlob() ? 0 : index.groupBits(form);
  }

  /** Opens a segment for reading outside the lock, which only one of its jobs may do. */
  public SegmentRows rowsOf(TrackedSegment tracked) {
    return new SegmentRows(tracked.segment(), columns, tracked.creationTime);
  }

  /** Visits every key, taking the lock for a few at a time. A visitor may need no memory. */
  public void forEachKey(Consumer<KeyCursor> visitor) {
    KeyCursor cursor = newCursor();
    reclaimer.walk(
        entry -> {
          cursor.entry = entry;
          if (cursor.holder() != null) {
            visitor.accept(cursor);
          }
        });
  }

  /**
   * Lets a compact index go of the whole keys that sealed rows can confirm. It takes the lock for a
   * few at a time, and leaves them as they are if memory runs out.
   */
  public void shedWholeKeys() {
    reclaimer.shed(entry -> Objects.requireNonNull(segments.at(entry.location())).isSealed());
  }

  /** Needs no lock. */
  public long keyCount() {
    return segments.keyCount();
  }

  /** Numbers a segment. It is provisional: consuming, or loading until {@link #seal}. */
  public TrackedSegment register(
      IndexSegment segment, long creationTime, @Nullable TrackedSegment replaces) {
    return register(segments.nextNumber(), segment, creationTime, replaces);
  }

  TrackedSegment register(
      int number, IndexSegment segment, long creationTime, @Nullable TrackedSegment replaces) {
    assert lock.isHeldByCurrentThread();
    TrackedSegment tracked =
        new TrackedSegment(
            number,
            segment,
            creationTime,
            new SegmentColumns(segment, columns, creationTime, readLimits),
            pool,
            replaces);
    segments.add(tracked);
    segmentChanges.incrementAndGet();
    return tracked;
  }

  /**
   * Makes room for new keys in larger steps. It is given back once no segment has loaded for a
   * while.
   */
  public void expectManyKeys() {
    index.expectManyKeys();
    reclaimer.trimOnceQuiet();
  }

  public void seal(TrackedSegment loaded) {
    change(loaded, SegmentState.SEALED);
  }

  /** Begins a segment's way out, unless it has begun. */
  public void dismiss(TrackedSegment tracked) {
    if (tracked.state().dismissed() != tracked.state()) {
      change(tracked, tracked.state().dismissed());
    }
  }

  /** Lets go of the segment and keeps its keys, which must be held whole. */
  public void setAway(TrackedSegment tracked) {
    change(tracked, SegmentState.AWAY);
  }

  /** Lets go of the segment and of its keys, without reading either. */
  public void retire(TrackedSegment tracked) {
    change(tracked, SegmentState.GONE);

    reclaimer.startIfWorthwhile();
  }

  private void change(TrackedSegment tracked, SegmentState next) {
    assert lock.isHeldByCurrentThread();
    segments.change(tracked, next);
    segmentChanges.incrementAndGet();
  }

  /** For a change of what queries see that no event and no segment's state accounts for. */
  public void countChange() {
    segmentChanges.incrementAndGet();
  }

  /** Goes up whenever a segment comes, goes or changes its state. Needs no lock. */
  public long segmentChanges() {
    return segmentChanges.get();
  }

  /** The row that queries see of a chain that begins here, or none. */
  public long firstShown(long location) {
    long at = location;
    TrackedSegment its = segments.at(at);
    while (its != null && !its.isShown()) {
      at = its.previous.get(Location.docId(at));
      its = segments.at(at);
    }
    return its == null ? Location.NONE : at;
  }

  /** The segment of a location, or null if there is none. */
  public @Nullable TrackedSegment segmentAt(long location) {
    return segments.at(location);
  }

  /** In the order in which they were registered. Needs no lock. */
  public List<TrackedSegment> segments(Predicate<TrackedSegment> filter) {
    return segments.matching(filter);
  }

  /** Needs no lock. */
  public Collection<TrackedSegment> segmentsInAnyOrder() {
    return segments.all();
  }

  /** Needs no lock. */
  public @Nullable TrackedSegment find(IndexSegment segment) {
    return segments.find(segment);
  }
}
