package org.apache.pinot.segment.local.upsert.kit.partition;

/** A fault that is not the event's. Pinot would answer an Exception by skipping the row. */
final class ConsumptionStoppedError extends Error {
  private static final long serialVersionUID = 1L;

  ConsumptionStoppedError(RuntimeException cause) {
    super("Pinot Upsert Kit stops consuming, so that no row is skipped: " + cause, cause);
  }
}
