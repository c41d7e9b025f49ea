package org.apache.pinot.segment.local.upsert.kit.cli.io;

/** A change that a command will not make, or cannot finish. The message says why. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Refusal(String message) {
    super(message);
  }
}
