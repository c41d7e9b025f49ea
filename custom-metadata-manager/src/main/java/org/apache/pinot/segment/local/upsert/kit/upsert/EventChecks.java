package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/** What a consuming segment asks of an event before any merge, for a batch that has no manager. */
public final class EventChecks {
  private final IndexSegment consuming;
  private final WritableRows writable;
  private final @Nullable FutureGuard futureGuard;

  public EventChecks(
      IndexSegment consuming, List<String> comparisonColumns, Optional<Duration> maxTimeAhead) {
    this.consuming = consuming;
    writable = new WritableRows(consuming);
    futureGuard =
        maxTimeAhead
            .map(limit -> new FutureGuard(limit, consuming, comparisonColumns))
            .orElse(null);
  }

  /** Takes which of the comparison columns the event sets, and throws the event's refusal. */
  public void check(GenericRow event, int clock) {
    writable.prepare(event);
    if (futureGuard != null) {
      futureGuard.check(event, clock);
    }
  }

  /** The same for a row whose time is not judged. */
  public void requireWritable(GenericRow row) {
    writable.prepare(row);
  }

  /** The most values that the segment takes in this array. */
  public int capacityOf(String array) {
    return WritableRows.capacityOf(consuming, array);
  }
}
