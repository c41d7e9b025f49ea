package org.apache.pinot.segment.local.upsert.kit.cli.refused;

import com.google.common.primitives.Longs;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.upsert.RefusedEventLog;

/** Folds the copies of an event that replicas, restarts and lost commits write to the log. */
final class RefusedEvents {
  private static final List<String> REQUIRED =
      List.of("table", "partition", "segment", "server", "offset", "cause");

  /** One line of the log; the key and the event are JSON. */
  record Line(
      String table,
      String partition,
      String segment,
      String server,
      String offset,
      String nth,
      String cause,
      String column,
      String reason,
      String key,
      String event) {
    /** A refused event has changed nothing; a skipped one may have been taken before. */
    boolean isSafeToSendAgain() {
      return !cause.equals(RefusedEventLog.POSSIBLE_REPEAT);
    }

    private long position() {
      return Objects.requireNonNullElse(Longs.tryParse(offset), -1L);
    }
  }

  private final Set<Line> lines = new LinkedHashSet<>();

  /** By segment, the first offset that it was committed without. */
  private final Map<String, Long> ends = new HashMap<>();

  /** Says whether the fields are those of a line. */
  boolean add(Map<String, Object> fields) {
    if (!fields.keySet().containsAll(REQUIRED)) {
      return false;
    }
    Function<String, String> text = name -> Objects.toString(fields.get(name), "");
    Line line =
        new Line(
            text.apply("table"),
            text.apply("partition"),
            text.apply("segment"),
            text.apply("server"),
            text.apply("offset"),
            text.apply("nth"),
            text.apply("cause"),
            text.apply("column"),
            text.apply("reason"),
            JsonText.write(fields.get("key")),
            JsonText.write(fields.get("event")));
    if (line.cause.equals(RefusedEventLog.CONSUMED_AGAIN)) {
      ends.put(line.segment, line.position());
      return true;
    } else if (fields.get("event") instanceof Map) {
      lines.add(line);
      return true;
    }
    return false;
  }

  /** Each event once, in the order of its partition. */
  List<Line> folded() {
    Map<List<String>, List<Line>> alike =
        lines.stream()
            .filter(line -> line.position() < ends.getOrDefault(line.segment, Long.MAX_VALUE))
            .collect(
                Collectors.groupingBy(
                    line -> List.of(line.table, line.partition, line.event),
                    LinkedHashMap::new,
                    Collectors.toList()));
    return alike.values().stream()
        .flatMap(copies -> distinct(copies).stream())
        .sorted(
            Comparator.comparing(Line::table)
                .thenComparing(Line::partition)
                .thenComparingLong(Line::position))
        .toList();
  }

  /**
   * Equal events can have been sent twice, and then one server has met them at two offsets. Offsets
   * of different servers are not compared: after a gap in the stream they can differ for one event.
   */
  private static Collection<Line> distinct(List<Line> copies) {
    Map<String, Map<List<String>, Line>> byServer = new LinkedHashMap<>();
    copies.forEach(
        line ->
            byServer
                .computeIfAbsent(line.server, unused -> new LinkedHashMap<>())
                .putIfAbsent(List.of(line.offset, line.nth), line));
    return Collections.max(byServer.values(), Comparator.comparingInt(Map::size)).values();
  }
}
