package org.apache.pinot.segment.local.upsert.kit.cli.restore;

import com.google.common.collect.Maps;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.core.common.MinionConstants;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Layout;
import org.apache.pinot.segment.local.upsert.kit.cli.live.LiveSegments;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.expiry.FutureLimit;
import org.apache.pinot.spi.data.DateTimeFormatSpec;

/** Each partition's last commit before a time, and what keeps a table from going back to it. */
final class RestorePoint {
  private final Layout layout;
  private final TableDefinition table;

  /** By partition, the first segment whose events are consumed again. */
  private final Map<Integer, Layout.Segment> firsts = new TreeMap<>();

  private final Instant time;

  RestorePoint(Layout layout, TableDefinition table, Instant time) {
    this.layout = layout;
    this.table = table;
    this.time = time;
    // A segment is committed as the next one is made.
    LiveSegments.newestIn(layout)
        .keySet()
        .forEach(
            partition -> {
              List<Layout.Segment> streamed = streamedIn(partition);
              firsts.put(
                  partition,
                  streamed.stream()
                      .filter(each -> createdAt(each) <= time.toEpochMilli())
                      .reduce(streamed.get(0), (earlier, later) -> later));
            });
  }

  private List<Layout.Segment> streamedIn(int partition) {
    return layout
        .segments(each -> each.partition() == partition && LLCSegmentName.of(each.name()) != null)
        .stream()
        .sorted(Comparator.comparingInt(LiveSegments::sequenceOf))
        .toList();
  }

  private static long createdAt(Layout.Segment segment) {
    return Math.max(segment.record().getCreationTime(), segment.record().getPushTime());
  }

  private static boolean wasUploaded(Layout.Segment segment) {
    return segment.record().getPushTime() > 0;
  }

  Map<Integer, String> offsets() {
    return new TreeMap<>(Maps.transformValues(firsts, first -> first.record().getStartOffset()));
  }

  Instant oldestCommit() {
    return Instant.ofEpochMilli(
        firsts.values().stream().mapToLong(RestorePoint::createdAt).min().orElse(0));
  }

  /** Whether the table had the segment then. */
  boolean has(Layout.Segment segment) {
    Layout.Segment first = firsts.get(segment.partition());
    return first == null
        || (LLCSegmentName.of(segment.name()) == null
            ? segment.record().getPushTime() <= createdAt(first)
            : LiveSegments.sequenceOf(segment) < LiveSegments.sequenceOf(first));
  }

  /** They are not in the stream, so their rows do not come back. */
  List<String> laterUploads() {
    return layout.segments(each -> !has(each) && LLCSegmentName.of(each.name()) == null).stream()
        .map(Layout.Segment::name)
        .toList();
  }

  /** Takes the oldest offset that the stream has in each partition. */
  Optional<String> obstacle(Map<Integer, Long> oldestOffsets) {
    return firsts.values().stream()
        .flatMap(
            first -> obstacle(first, oldestOffsets.getOrDefault(first.partition(), 0L)).stream())
        .findFirst();
  }

  private Optional<String> obstacle(Layout.Segment first, long oldestOffset) {
    int partition = first.partition();
    if (wasUploaded(first)
        || (createdAt(first) > time.toEpochMilli()
            && (LiveSegments.sequenceOf(first) > 0
                || firsts.values().stream()
                    .allMatch(each -> createdAt(each) > time.toEpochMilli())))) {
      return Optional.of("partition " + partition + " has no commit from then");
    } else if (NumberUtils.toLong(first.record().getStartOffset()) < oldestOffset) {
      return Optional.of(
          "the topic no longer has offset "
              + first.record().getStartOffset()
              + " of partition "
              + partition);
    } else if (isPastHalfATtl(createdAt(first))) {
      return Optional.of(
          "that is more than half the table's TTL ago, so keys would expire too early as their"
              + " events come again");
    }
    return layout
        .segments(
            each ->
                each.partition() == partition
                    && (has(each)
                        ? each.record().getRefreshTime() > createdAt(first)
                        : isMerged(each)))
        .stream()
        .findFirst()
        .map(
            each ->
                "segment "
                    + each.name()
                    + " has been rewritten or merged since, and lacks the rows of that time");
  }

  private static boolean isMerged(Layout.Segment segment) {
    Map<String, String> notes = segment.record().getCustomMap();
    return notes != null
        && notes.keySet().stream()
            .anyMatch(name -> name.startsWith(MinionConstants.UpsertCompactMergeTask.TASK_TYPE));
  }

  /** A server's watermark does not go back. */
  private boolean isPastHalfATtl(long cutMs) {
    OptionalDouble ttl =
        DoubleStream.of(table.metadataTtl(), table.upsert().getDeletedKeysTTL())
            .filter(each -> each > 0)
            .min();
    if (ttl.isEmpty()) {
      return false;
    }
    DateTimeFormatSpec format =
        FutureLimit.formatOf(table.schema().getFieldSpecFor(table.comparisonColumns().get(0)));
    return format == null
        || NumberUtils.toDouble(format.fromMillisToFormat(System.currentTimeMillis()))
                - NumberUtils.toDouble(format.fromMillisToFormat(cutMs))
            > ttl.getAsDouble() / 2;
  }

  Optional<Instant> earliestThatWorks(Map<Integer, Long> oldestOffsets) {
    return layout.segments(each -> createdAt(each) > time.toEpochMilli()).stream()
        .map(each -> Instant.ofEpochMilli(createdAt(each)))
        .sorted()
        .filter(later -> new RestorePoint(layout, table, later).obstacle(oldestOffsets).isEmpty())
        .findFirst();
  }

  /** A partition that has lost segments from before then. Pinot keeps no record of when. */
  Optional<Integer> partitionWithGap() {
    return firsts.keySet().stream()
        .filter(
            partition -> {
              String expected = null;
              for (Layout.Segment segment : streamedIn(partition)) {
                boolean follows =
                    wasUploaded(segment)
                        || (expected == null
                            ? LiveSegments.sequenceOf(segment) == 0
                            : expected.equals(segment.record().getStartOffset()));
                if (!follows || !has(segment)) {
                  return !follows;
                }
                expected =
                    segment.isOpen()
                        ? segment.record().getStartOffset()
                        : segment.record().getEndOffset();
              }
              return false;
            })
        .findFirst();
  }
}
