package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import java.util.List;

/**
 * What a batch has made.
 *
 * @param rejected files of {@link RejectedEvents}
 */
public record BatchResult(List<BuiltSegment> segments, Tally tally, List<String> rejected) {
  public static BatchResult of(List<BatchResult> parts) {
    Tally tally = new Tally();
    parts.forEach(part -> tally.addAll(part.tally));
    return new BatchResult(
        parts.stream().flatMap(part -> part.segments.stream()).toList(),
        tally,
        parts.stream().flatMap(part -> part.rejected.stream()).toList());
  }
}
