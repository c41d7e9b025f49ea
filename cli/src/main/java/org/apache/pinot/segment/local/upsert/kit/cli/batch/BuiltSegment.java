package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.collect.Range;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.pinot.common.utils.UploadedRealtimeSegmentName;

/**
 * A segment with all new rows of the keys in a range of words. Its name says which, so a table that
 * has it needs those keys no more.
 */
public record BuiltSegment(String name, String place, long rows) {
  private static final Pattern END =
      Pattern.compile("__(\\p{XDigit}+)-(\\p{XDigit}{16})-(\\p{XDigit}{16})$");

  static String nameOf(Job job, String table, Range<Long> words) {
    return new UploadedRealtimeSegmentName(
            table,
            Words.partitionOf(words.lowerEndpoint()),
            System.currentTimeMillis(),
            job.verb(),
            "%s-%016x-%016x".formatted(job.id(), words.lowerEndpoint(), words.upperEndpoint()))
        .getSegmentName();
  }

  /** Empty for a segment that this job has not built. */
  public static Optional<Range<Long>> wordsOf(String name, String jobId) {
    Matcher end = END.matcher(name);
    return end.find() && end.group(1).equals(jobId)
        ? Optional.of(
            Range.closedOpen(Long.parseLong(end.group(2), 16), Long.parseLong(end.group(3), 16)))
        : Optional.empty();
  }

  public Path files() {
    return Path.of(place);
  }
}
