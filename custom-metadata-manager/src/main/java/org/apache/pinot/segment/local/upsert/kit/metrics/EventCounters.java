package org.apache.pinot.segment.local.upsert.kit.metrics;

import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.spi.data.readers.GenericRow;

/** What became of a table's events since its manager started. */
public final class EventCounters implements EventListener {
  private final LongAdder[] outcomes = new LongAdder[MergeOutcome.values().length];
  private final LongAdder[] refusals = new LongAdder[RefusalCause.values().length];

  private final LongAdder dependedOnOrder = new LongAdder();
  private final LongAdder pastFutureLimit = new LongAdder();
  final LongAdder missingIds = new LongAdder();
  final LongAdder strayKeys = new LongAdder();
  final LongAdder droppedByPinot = new LongAdder();
  private final boolean merges;

  /** Outcomes are counted only for a table that merges or drops events. */
  public EventCounters(boolean merges) {
    this.merges = merges;
    Arrays.setAll(outcomes, i -> new LongAdder());
    Arrays.setAll(refusals, i -> new LongAdder());
  }

  @Override
  public void onOutcome(MergeOutcome outcome) {
    if (merges) {
      outcomes[outcome.ordinal()].increment();
    }
  }

  @Override
  public void onDependenceOnOrder() {
    dependedOnOrder.increment();
  }

  @Override
  public void onRefusal(GenericRow event, EventRefusedException refusal) {
    refusals[refusal.refusalCause().ordinal()].increment();
  }

  @Override
  public void onPastFutureLimit() {
    pastFutureLimit.increment();
  }

  @Override
  public void onMissingId() {
    missingIds.increment();
  }

  @Override
  public void onKeyOfOtherPartition() {
    strayKeys.increment();
  }

  @Override
  public void onDroppedByPinot() {
    droppedByPinot.increment();
  }

  public long pastFutureLimit() {
    return pastFutureLimit.sum();
  }

  public long of(MergeOutcome outcome) {
    return outcomes[outcome.ordinal()].sum();
  }

  public long dependedOnOrder() {
    return dependedOnOrder.sum();
  }

  public long of(RefusalCause cause) {
    return refusals[cause.ordinal()].sum();
  }
}
