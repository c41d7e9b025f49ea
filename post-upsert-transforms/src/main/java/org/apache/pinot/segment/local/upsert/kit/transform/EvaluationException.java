package org.apache.pinot.segment.local.upsert.kit.transform;

import org.jspecify.annotations.Nullable;

/** A calculation or a conversion failed on one row's values. */
public final class EvaluationException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private enum Kind {
    FAILURE,
    OVERFLOW,
    TOO_LONG
  }

  private final Kind kind;

  private EvaluationException(String reason, Kind kind, @Nullable Throwable cause) {
    super(reason, cause);
    this.kind = kind;
  }

  static EvaluationException failure(String reason, @Nullable Throwable cause) {
    return new EvaluationException(reason, Kind.FAILURE, cause);
  }

  static EvaluationException overflow(String reason) {
    return new EvaluationException(reason, Kind.OVERFLOW, null);
  }

  static EvaluationException tooLong(String reason) {
    return new EvaluationException(reason, Kind.TOO_LONG, null);
  }

  /** Whether a number left the range of its type. */
  public boolean isOverflow() {
    return kind == Kind.OVERFLOW;
  }

  /** Whether a result would have passed the limit for sizes. */
  public boolean isTooLong() {
    return kind == Kind.TOO_LONG;
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
