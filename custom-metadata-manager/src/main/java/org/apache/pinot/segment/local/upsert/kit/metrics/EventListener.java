package org.apache.pinot.segment.local.upsert.kit.metrics;

import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.spi.data.readers.GenericRow;

/** Hears what became of each consumed event, on the consumer's thread and outside the lock. */
public interface EventListener {
  void onOutcome(MergeOutcome outcome);

  /** The event whose outcome follows came late to a rule that depends on the order of events. */
  default void onDependenceOnOrder() {}

  /** The event whose outcome follows has a time that may not move the watermark. */
  default void onPastFutureLimit() {}

  /** The event is as it was before any merge. */
  void onRefusal(GenericRow event, EventRefusedException refusal);

  /** The event whose outcome follows has no id, on a table with event ids. */
  default void onMissingId() {}

  /** The event whose outcome follows has a key that lives in another partition. It is a sample. */
  default void onKeyOfOtherPartition() {}

  /** Pinot has dropped a message, or one of its rows. This may be told on any thread. */
  default void onDroppedByPinot() {}
}
