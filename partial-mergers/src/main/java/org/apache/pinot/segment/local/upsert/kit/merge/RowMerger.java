package org.apache.pinot.segment.local.upsert.kit.merge;

import java.util.List;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/** A merge plan bound to one consuming segment's schema. One thread uses it at a time. */
public interface RowMerger {
  /** The schema's physical columns; {@link StoredRow} is read by position in this list. */
  List<FieldSpec> columns();

  /**
   * Turns an event, in place, into the row that Pinot will write. The caller reads the comparison
   * values and the delete flag back from that row.
   *
   * @param stored null for a key that the index does not hold
   * @param late whether the event's comparison value is below the stored row's
   * @throws EventRefusedException when the event cannot be merged; the event is then unchanged
   */
  MergeOutcome merge(GenericRow event, @Nullable StoredRow stored, boolean late);

  /**
   * Whether the last event came late to a rule that depends on the order of events, so that the row
   * may not be what delivery in order would have given.
   */
  default boolean dependedOnOrder() {
    return false;
  }

  /** Whether the table has event ids, and the last event came without one. */
  default boolean lackedId() {
    return false;
  }

  /** The last event as it came, if it was {@code LATE_SKIPPED} or {@code LATE_UNVERIFIABLE}. */
  default @Nullable GenericRow skippedEvent() {
    return null;
  }
}
