package org.apache.pinot.segment.local.upsert.kit.merge;

import org.jspecify.annotations.Nullable;

/** An event cannot be merged. Pinot logs it and goes on; the stored row is untouched. */
public final class EventRefusedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String column;
  private final RefusalCause refusalCause;

  public EventRefusedException(
      String column, RefusalCause refusalCause, String reason, @Nullable Throwable cause) {
    super("Event refused at column '" + column + "': " + reason, cause);
    this.column = column;
    this.refusalCause = refusalCause;
  }

  public String column() {
    return column;
  }

  public RefusalCause refusalCause() {
    return refusalCause;
  }
}
