package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.io.PrintWriter;

/**
 * Ends Pinot's catching up on a committed segment, so that it downloads the segment instead.
 *
 * <p>Catching up runs on a thread of Helix. There an Error skips the download and leaves the
 * segment in ERROR, while an Exception is recorded, and the row is skipped. But an Exception from
 * recording it passes Pinot's handler, and does lead to the download. So this one cannot be
 * recorded.
 */
final class CatchUpAbort extends RuntimeException {
  private static final long serialVersionUID = 1L;

  CatchUpAbort(Error fault) {
    super("Pinot Upsert Kit gives up catching up: " + fault, fault);
  }

  @Override
  public void printStackTrace(PrintWriter out) {
    throw new IllegalStateException(getMessage(), getCause());
  }
}
