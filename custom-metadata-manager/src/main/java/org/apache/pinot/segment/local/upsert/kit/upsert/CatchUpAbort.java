package org.apache.pinot.segment.local.upsert.kit.upsert;

import org.apache.pinot.spi.data.readers.GenericRow;

/**
 * Ends Pinot's catching up on a committed segment, so that it downloads the segment instead.
 *
 * <p>Catching up runs on a thread of Helix. There an Error skips the download and leaves the
 * segment in ERROR, while an Exception is logged with the row, and the row is skipped. But an
 * Exception from printing that row passes Pinot's handler, and does lead to the download. So this
 * is a value that cannot be printed.
 */
final class CatchUpAbort {
  private final Error fault;

  private CatchUpAbort(Error fault) {
    this.fault = fault;
  }

  static RuntimeException of(GenericRow row, Error fault) {
    CatchUpAbort abort = new CatchUpAbort(fault);
    row.putValue("$upsertKitAbort", abort);
    return abort.exception();
  }

  /** Pinot prints a row as JSON, which calls this. */
  @SuppressWarnings("DoNotCallSuggester")
  public String getReason() {
    throw exception();
  }

  private RuntimeException exception() {
    return new IllegalStateException("Pinot Upsert Kit gives up catching up: " + fault, fault);
  }
}
