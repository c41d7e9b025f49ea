package org.apache.pinot.segment.local.upsert.kit.cli.refused;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Longs;
import java.time.Instant;
import java.util.Arrays;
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
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.StateLayout;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.NextSettings;
import org.apache.pinot.segment.local.upsert.kit.upsert.RefusedEventLog;

/** Folds the copies of an event that replicas, restarts and lost commits write to the log. */
final class RefusedEvents {
  private static final List<String> REQUIRED =
      List.of("table", "partition", "segment", "server", "offset", "cause");

  /** These events may be in the table already, or lack the table's columns. */
  private static final Set<String> NOT_REFUSED =
      Set.of(
          RefusedEventLog.POSSIBLE_REPEAT, RefusedEventLog.LATE, RefusedEventLog.DROPPED_BY_PINOT);

  static final List<String> CAUSES =
      Stream.concat(
              Arrays.stream(RefusalCause.values()).map(RefusalCause::name), NOT_REFUSED.stream())
          .sorted()
          .toList();

  /**
   * One line of the log; the key, the event and the whole are JSON.
   *
   * @param at empty in a line of kit 0.2.0
   */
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
      String event,
      String at,
      String whole) {
    /** A refused event has changed nothing; a skipped one may have been taken before. */
    boolean isSafeToSendAgain() {
      return !NOT_REFUSED.contains(cause);
    }

    /** A possible repeat is marked, so that the table applies it. */
    String toSendAgain() {
      JsonNode state = Failable.get(() -> JsonText.EXACT.readTree(whole)).path("stateColumn");
      return state.isMissingNode()
          ? event
          : Failable.get(() -> (ObjectNode) JsonText.EXACT.readTree(event))
              .put(state.asText(), StateLayout.KNOWN_TO_BE_NEW)
              .toString();
    }

    boolean isSince(Instant time) {
      return time.equals(Instant.MIN)
          || !NextSettings.instantOf(at).orElse(Instant.MIN).isBefore(time);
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
            JsonText.write(fields.get("event")),
            text.apply("at"),
            JsonText.write(fields));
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
                    line ->
                        List.of(line.table, line.partition, line.at.isEmpty() ? line.event : ""),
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
   * Equal events can have been sent twice, and then have two offsets. Those of kit 0.2.0 can differ
   * between servers for one event, so they are compared only within a server.
   */
  private static Collection<Line> distinct(List<Line> copies) {
    Map<String, Map<List<String>, Line>> byServer = new LinkedHashMap<>();
    copies.forEach(
        line ->
            byServer
                .computeIfAbsent(
                    line.at.isEmpty() ? line.server : "", unused -> new LinkedHashMap<>())
                .merge(
                    List.of(line.offset, line.nth),
                    line,
                    BinaryOperator.minBy(Comparator.comparing(Line::at))));
    return Collections.max(byServer.values(), Comparator.comparingInt(Map::size)).values();
  }
}
