package org.apache.pinot.segment.local.upsert.kit.partition;

import org.jspecify.annotations.Nullable;

/** A fault that is not the event's. Pinot would answer an Exception by skipping the row. */
public final class ConsumptionStoppedError extends Error {
  private static final long serialVersionUID = 1L;

  public ConsumptionStoppedError(String reason, @Nullable Throwable cause) {
    super("Pinot Upsert Kit stops consuming, so that no row is skipped: " + reason, cause);
  }
}
