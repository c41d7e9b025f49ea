package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.common.utils.UploadedRealtimeSegmentName;

/**
 * A finished segment of a table.
 *
 * @param crc tells it from other versions of its name
 */
public record SegmentRef(String name, int partition, long creationTime, long crc) {
  /** Whether its row stands when it ties with one of the other segment, by Pinot's rule. */
  boolean winsTieWith(SegmentRef other) {
    LLCSegmentName own = LLCSegmentName.of(name);
    LLCSegmentName its = LLCSegmentName.of(other.name);
    if (own != null && its != null) {
      return own.getSequenceNumber() > its.getSequenceNumber();
    } else if (creationTime != other.creationTime) {
      return creationTime > other.creationTime;
    }
    return UploadedRealtimeSegmentName.of(other.name) == null
        && UploadedRealtimeSegmentName.of(name) != null;
  }
}
