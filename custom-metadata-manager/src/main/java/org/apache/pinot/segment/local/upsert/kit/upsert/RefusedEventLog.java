package org.apache.pinot.segment.local.upsert.kit.upsert;

import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.lang3.function.FailableRunnable;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.partition.PinotServer;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.utils.JsonUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes one JSON line for each event of a partition that is refused, or skipped because it might
 * be a repeat. It is called outside the partition's lock, and never fails its caller.
 */
public final class RefusedEventLog {
  /** Outside Pinot's packages and at TRACE, so that no wider setting turns it on by the way. */
  public static final String LOGGER_NAME = "upsertKit.refused";

  /** The cause of a skipped event. */
  public static final String POSSIBLE_REPEAT = "POSSIBLE_REPEAT";

  /**
   * No event: the segment's lines from this offset on are void, as it was committed without them.
   */
  public static final String CONSUMED_AGAIN = "CONSUMED_AGAIN";

  private static final Logger LINES = LoggerFactory.getLogger(LOGGER_NAME);
  private static final Logger LOGGER = LoggerFactory.getLogger(RefusedEventLog.class);

  private final UpsertTable table;
  private final PinotServer server;

  /** By consuming segment, the offset of its last line. */
  private final Map<String, String> lastOffsets = new ConcurrentHashMap<>();

  private @Nullable TrackedSegment lastSegment;
  private String lastOffset = "";
  private int linesAtOffset;

  RefusedEventLog(UpsertTable table, PinotServer server) {
    this.table = table;
    this.server = server;
  }

  /** A merge replaces a row's values and changes none, so a shallow copy keeps the event. */
  static @Nullable GenericRow copyIfOn(GenericRow row) {
    if (!LINES.isTraceEnabled()) {
      return null;
    }
    GenericRow copy = new GenericRow();
    copy.init(row);
    return copy;
  }

  void refused(TrackedSegment segment, GenericRow event, EventRefusedException refusal) {
    write(segment, event, refusal.refusalCause().name(), refusal.column(), refusal.getMessage());
  }

  void skipped(TrackedSegment segment, GenericRow event) {
    write(segment, event, POSSIBLE_REPEAT, null, "The key's history is missing at this time");
  }

  /** A replica that was ahead consumes its last events again, and may take them this time. */
  void committed(String segment) {
    String last = lastOffsets.remove(segment);
    if (last != null) {
      guarded(
          () -> {
            Long end = Longs.tryParse(server.endOffsetOf(segment));
            Long written = Longs.tryParse(last);
            if (end != null && written != null && written >= end) {
              LINES.trace(
                  "{}", JsonUtils.objectToString(head(segment, end.toString(), CONSUMED_AGAIN)));
            }
          });
    }
  }

  private void write(
      TrackedSegment segment,
      GenericRow event,
      String cause,
      @Nullable String column,
      @Nullable String reason) {
    guarded(
        () -> {
          String name = segment.name;
          String offset = server.currentOffsetOf(name);
          linesAtOffset =
              segment == lastSegment && offset.equals(lastOffset) ? linesAtOffset + 1 : 0;
          lastSegment = segment;
          lastOffset = offset;
          lastOffsets.put(name, offset);
          Map<String, @Nullable Object> line = head(name, offset, cause);
          Map<String, Object> values = EventValues.of(event, server.schema());
          line.put("nth", linesAtOffset);
          line.put("column", column);
          line.put("reason", reason);
          line.put("key", Maps.filterKeys(values, table.columns.key()::contains));
          line.put("event", values);
          LINES.trace("{}", JsonUtils.objectToString(line));
        });
  }

  private Map<String, @Nullable Object> head(String segment, String offset, String cause) {
    Map<String, @Nullable Object> line = new LinkedHashMap<>();
    line.put("table", table.name);
    line.put("partition", server.partition());
    line.put("segment", segment);
    line.put("server", server.name());
    line.put("offset", offset);
    line.put("cause", cause);
    return line;
  }

  private void guarded(FailableRunnable<IOException> write) {
    try {
      write.run();
    } catch (IOException | RuntimeException | StackOverflowError e) {
      LOGGER.error("A refused event of table {} cannot be written to its log", table.name, e);
    }
  }
}
