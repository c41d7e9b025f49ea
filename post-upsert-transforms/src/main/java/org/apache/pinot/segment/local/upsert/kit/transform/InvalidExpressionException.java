package org.apache.pinot.segment.local.upsert.kit.transform;

/** An expression is wrong for every row. */
public final class InvalidExpressionException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  private final String reason;
  private final String remedy;

  public InvalidExpressionException(String reason, String remedy) {
    super(reason + ". " + remedy + ".");
    this.reason = reason;
    this.remedy = remedy;
  }

  public String reason() {
    return reason;
  }

  public String remedy() {
    return remedy;
  }
}
