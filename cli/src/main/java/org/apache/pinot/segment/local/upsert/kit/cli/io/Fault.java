package org.apache.pinot.segment.local.upsert.kit.cli.io;

/** The tool cannot go on, for a reason of its machine that the message names in full. */
public final class Fault extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Fault(String message) {
    super(message);
  }
}
