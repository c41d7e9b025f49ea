package org.apache.pinot.segment.local.upsert.kit.transform;

import org.jspecify.annotations.Nullable;

/** A calculation or a conversion failed on one row's values. */
public final class EvaluationException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final boolean overflow;

  private EvaluationException(String reason, boolean overflow, @Nullable Throwable cause) {
    super(reason, cause);
    this.overflow = overflow;
  }

  static EvaluationException failure(String reason, @Nullable Throwable cause) {
    return new EvaluationException(reason, false, cause);
  }

  static EvaluationException overflow(String reason) {
    return new EvaluationException(reason, true, null);
  }

  /** Whether a number left the range of its type. */
  public boolean isOverflow() {
    return overflow;
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
