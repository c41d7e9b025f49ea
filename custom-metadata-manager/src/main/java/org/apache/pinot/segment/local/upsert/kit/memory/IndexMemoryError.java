package org.apache.pinot.segment.local.upsert.kit.memory;

import org.jspecify.annotations.Nullable;

/**
 * The index cannot grow. It is an Error because Pinot answers an Exception by skipping the row, and
 * only an Error by stopping the consumer.
 */
public final class IndexMemoryError extends Error {
  private static final long serialVersionUID = 1L;

  public IndexMemoryError(String reason, @Nullable Throwable cause) {
    super(
        "Pinot Upsert Kit cannot get memory for the key index: "
            + reason
            + ". No row is skipped; consumption resumes once there is room.",
        cause);
  }
}
