package org.apache.pinot.segment.local.upsert.kit.merge;

import org.jspecify.annotations.Nullable;

/** A combiner whose rule can take a value back, as {@code retractIf} asks. */
public interface RetractingCombiner extends Combiner {
  /**
   * Takes an event's value out of the stored one.
   *
   * @param stored null when the column holds nothing, as when the value has yet to arrive
   * @return null for NULL
   */
  @Nullable Object retract(@Nullable Object stored, Object taken);

  /** As {@link #retract}, for an event that should have arrived before the stored row's. */
  default @Nullable Object retractOlder(@Nullable Object stored, Object taken) {
    return retract(stored, taken);
  }
}
