package org.apache.pinot.segment.local.upsert.kit.metrics;

import java.util.function.LongSupplier;
import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.segment.ReaderBuffers;
import org.apache.pinot.segment.local.upsert.kit.segment.ValueCache;

/** A live view of one table on one server. Counts of events start with the table's manager. */
public final class TableStats {
  private final LongSupplier keys;
  private final LongSupplier awaitedSegments;
  private final MemoryBudget budget;
  private final EventCounters counters;

  public TableStats(
      LongSupplier keys,
      LongSupplier awaitedSegments,
      MemoryBudget budget,
      EventCounters counters) {
    this.keys = keys;
    this.awaitedSegments = awaitedSegments;
    this.budget = budget;
    this.counters = counters;
  }

  public long keys() {
    return keys.getAsLong();
  }

  /** How many segments the events of a PARTIAL or dedup table are waiting for. */
  public long awaitedSegments() {
    return awaitedSegments.getAsLong();
  }

  /** The buffers of the column readers that all tables of the server keep open. */
  public long serverReaderBytes() {
    return ReaderBuffers.bytes();
  }

  /** The decoded values of compressed columns that all tables of the server keep. */
  public long serverCacheBytes() {
    return ValueCache.bytes();
  }

  /** How many reads of compressed columns, by all tables of the server, that cache has answered. */
  public long serverCacheHits() {
    return ValueCache.hits();
  }

  public long serverCacheMisses() {
    return ValueCache.misses();
  }

  /** The index's anonymous native memory. */
  public long indexBytes() {
    return budget.bytesInMemory();
  }

  /** The part of the index that is in scratch files. */
  public long spilledBytes() {
    return budget.bytesSpilled();
  }

  /** How many events of a PARTIAL or dedup table ended this way. */
  public long outcomes(MergeOutcome outcome) {
    return counters.of(outcome);
  }

  /** How many events had a time past {@code ttl.futureLimit}. */
  public long eventsPastFutureLimit() {
    return counters.pastFutureLimit();
  }

  public long refused(RefusalCause cause) {
    return counters.of(cause);
  }

  /** How many late events met a rule that depends on the order of events. */
  public long inexactLateEvents() {
    return counters.dependedOnOrder();
  }

  public long eventsWithoutId() {
    return counters.missingIds.sum();
  }

  /** How many of the sampled new keys had a row in another partition. */
  public long strayKeys() {
    return counters.strayKeys.sum();
  }

  public long droppedByPinot() {
    return counters.droppedByPinot.sum();
  }
}
