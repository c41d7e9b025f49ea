package org.apache.pinot.segment.local.upsert.kit.inprocess;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** The row that a key's events give when they are put in order and folded, each once. */
final class InOrderModel {
  private InOrderModel() {}

  static TestTable table(String idType, String timeType, String deletes) {
    return new TestTable(
            "PARTIAL",
            "id STRING",
            "v " + timeType,
            "event " + idType,
            "state BYTES",
            "gone BOOLEAN",
            "refund BOOLEAN",
            "amount LONG",
            "total LONG",
            "count INT",
            "high LONG",
            "best LONG[]",
            "worst LONG[]",
            "email STRING",
            "source STRING",
            "pages STRING[]",
            "firsts STRING[]",
            "at INT",
            "price INT",
            "clear STRING[]",
            "twice LONG")
        .upsert("comparisonColumns", List.of("v"))
        .upsert("deleteRecordColumn", "gone")
        .indexing("noDictionaryColumns", List.of("state"))
        .setting("stateColumn", "state")
        .setting("deletes", deletes)
        .setting("eventId.column", "event")
        .setting("retractIf", "refund")
        .setting("clearListColumn", "clear")
        .setting("input.total", "amount * 3")
        .setting("merge.total", "increment")
        .setting("input.count", "1")
        .setting("merge.count", "increment")
        .setting("input.high", "amount")
        .setting("merge.high", "max(retract=ignore)")
        .setting("input.best", "amount")
        .setting("merge.best", "top(limit=3, retract=ignore)")
        .setting("input.worst", "amount")
        .setting("merge.worst", "bottom(limit=3, retract=ignore)")
        .setting("merge.source", "earliest")
        .setting("merge.pages", "latest(limit=4, retract=ignore)")
        .setting("merge.firsts", "earliest(limit=4, retract=ignore)")
        .setting("merge.price", "latest(by=at)")
        .setting("transform.twice", "total * 2");
  }

  /** The columns that {@link #rowOf} leaves out. */
  static final Set<String> UNCHECKED =
      Set.of("v", "event", "state", "gone", "refund", "at", "clear");

  static int timeOf(Map<String, Object> event) {
    return Integer.parseInt(event.get("v").toString());
  }

  /** Takes the events as they arrived. Empty if the key ends deleted. */
  static Optional<Map<String, Object>> rowOf(List<Map<String, Object>> arrived) {
    List<Map<String, Object>> events =
        arrived.stream()
            .distinct()
            .sorted(
                Comparator.comparingInt(InOrderModel::timeOf)
                    .thenComparingInt(
                        event -> event.get("event") instanceof Integer number ? number : 0))
            .toList();
    List<Map<String, Object>> live = after(events, event -> event.containsKey("gone"));
    if (live.isEmpty()) {
      return Optional.empty();
    }
    List<Map<String, Object>> added =
        live.stream().filter(event -> !event.containsKey("refund")).toList();
    List<Map<String, Object>> sinceClear = after(added, event -> event.containsKey("clear"));
    List<Integer> amounts =
        added.stream().map(event -> (Integer) event.get("amount")).sorted().toList();
    ToIntFunction<Map<String, Object>> sign = event -> event.containsKey("refund") ? -1 : 1;
    long total =
        live.stream()
            .mapToLong(event -> 3L * sign.applyAsInt(event) * (int) event.get("amount"))
            .sum();
    return Optional.of(
        TestTable.row(
            "id", live.get(0).get("id"),
            "total", total,
            "twice", 2 * total,
            "count", live.stream().mapToInt(sign).sum(),
            "high", Iterables.getLast(amounts, null),
            "best", first(3, Lists.reverse(amounts)),
            "worst", first(3, amounts),
            "amount", Iterables.getLast(inOrder(added, "amount", "v"), null),
            "email", Iterables.getLast(inOrder(sinceClear, "email", "v"), null),
            "source", Iterables.getFirst(inOrder(added, "source", "v"), null),
            "pages", last(4, inOrder(sinceClear, "pages", "v")),
            "firsts", first(4, inOrder(added, "firsts", "v")),
            "price", Iterables.getLast(inOrder(added, "price", "at"), null)));
  }

  private static List<Map<String, Object>> after(
      List<Map<String, Object>> events, Predicate<Map<String, Object>> ends) {
    int end = Iterables.indexOf(Lists.reverse(events), ends::test);
    return end < 0 ? events : events.subList(events.size() - end, events.size());
  }

  private static List<String> inOrder(
      List<Map<String, Object>> events, String column, String time) {
    return events.stream()
        .filter(event -> event.containsKey(column))
        .sorted(Comparator.comparingInt(event -> Integer.parseInt(event.get(time).toString())))
        .flatMap(
            event ->
                event.get(column) instanceof List<?> list
                    ? list.stream()
                    : Stream.of(event.get(column)))
        .map(Object::toString)
        .toList();
  }

  private static <T> List<T> first(int count, List<T> values) {
    return values.isEmpty() ? null : values.subList(0, Math.min(count, values.size()));
  }

  private static <T> List<T> last(int count, List<T> values) {
    return values.isEmpty()
        ? null
        : values.subList(Math.max(0, values.size() - count), values.size());
  }
}
