package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * What a table must hold, worked out with lists: a key shows the best of all its rows. It knows no
 * index, snapshot or load. Keys that a drop or a TTL has had a say in are left unjudged.
 */
final class PlainTable {
  record Change(String id, long ts, long n, String text, boolean gone, boolean back, int serial) {
    Map<String, Object> columns() {
      return row(
          "id",
          id,
          "ts",
          ts,
          "n",
          n,
          "text",
          text,
          "gone",
          gone,
          "back",
          back,
          "serial",
          serial,
          "tag",
          "e" + serial);
    }

    String shown() {
      return shown(id, ts, n, text);
    }

    static String shown(Object id, Object ts, Object n, Object text) {
      return id + " ts=" + ts + " n=" + n + " text=" + text;
    }
  }

  /** {@code event} is a row's place among its segment's events. */
  private record Row(Change values, KeyHistory history, String segment, long created, int event) {}

  private static final Comparator<Row> RANK =
      Comparator.<Row>comparingLong(row -> row.values.ts)
          .thenComparingLong(Row::created)
          .thenComparingInt(Row::event);

  private final DrawnTable table;
  private final ListMultimap<String, Row> rows = ArrayListMultimap.create();
  private final Set<String> everStored = new HashSet<>();
  private final Set<String> unjudged = new HashSet<>();
  private final Deque<Change> stream = new ArrayDeque<>();
  private final List<Change> uncommitted = new ArrayList<>();
  private String consuming = "";
  private long consumingSince;
  private long watermark;
  private long highestUpload;
  private long highestUploadBeforeThisSegment;

  PlainTable(DrawnTable table) {
    this.table = table;
  }

  void startSegment(String name, long created) {
    consuming = name;
    consumingSince = created;
    highestUploadBeforeThisSegment = highestUpload;
  }

  void send(Change event) {
    stream.add(event);
  }

  void consumeAllBut(int waiting) {
    while (stream.size() > waiting) {
      consume(stream.remove());
    }
  }

  /** Takes back the consuming segment's events from this one on. */
  void rewindTo(int event) {
    rows.values().removeIf(row -> row.segment.equals(consuming) && row.event >= event);
    List<Change> again = uncommitted.subList(event, uncommitted.size());
    Lists.reverse(again).forEach(stream::addFirst);
    again.clear();
  }

  void commit() {
    uncommitted.forEach(event -> watermark = Math.max(watermark, event.ts));
    watermark = Math.max(watermark, highestUploadBeforeThisSegment);
    uncommitted.clear();
  }

  void upload(String name, long created, List<Change> uploaded) {
    for (int i = 0; i < uploaded.size(); i++) {
      Change change = uploaded.get(i);
      Row stored = best(change.id, row -> !row.segment.equals(name));
      if (stored != null && mayHaveExpired(stored) && change.ts >= stored.values.ts) {
        unjudged.add(change.id);
      }
      add(new Row(change, KeyHistory.ofUpload(table, change), name, created, i));
      highestUpload = Math.max(highestUpload, change.ts);
    }
  }

  /** Pinot brings a dropped row's rivals back only at the next load of their segments. */
  void drop(String name) {
    for (String id : rows.keySet()) {
      Row committed = best(id, row -> !row.segment.equals(consuming));
      boolean mayLosePages =
          table.hasState
              && rows.get(id).size() > 1
              && best(id, row -> row.segment.equals(name)) != null;
      if (mayLosePages || (committed != null && committed.segment.equals(name))) {
        unjudged.add(id);
      }
    }
    rows.values().removeIf(row -> row.segment.equals(name));
  }

  private void consume(Change event) {
    Row stored = best(event.id, row -> true);
    if (stored != null && mayHaveExpired(stored)) {
      unjudged.add(event.id);
    }
    everStored.add(event.shown());
    // A late event that must leave no trace is stored without its values.
    everStored.add(Change.shown(event.id, event.ts, null, null));
    Row row = table.partial ? merged(stored, event) : consumed(event, null);
    if (row != null) {
      add(row);
    }
    uncommitted.add(event);
  }

  /** Null if the event leaves no row that could win. */
  private Row merged(Row stored, Change event) {
    Change old = stored == null ? null : stored.values;
    boolean late = old != null && event.ts < old.ts;
    if (old != null && event.ts <= old.ts && stored.created > consumingSince) {
      return null;
    } else if (late
        && !(event.gone ? table.fences : table.mergesLateEvents && (table.fences || !old.gone))) {
      return null;
    } else if (!table.hasState) {
      return consumed(event.gone ? event : byArrival(old, event, late), null);
    }
    KeyHistory history = stored == null ? new KeyHistory(table) : stored.history;
    if (!history.takes(event)) {
      return late ? null : consumed(old, history);
    }
    KeyHistory next = history.with(event);
    return consumed(next.row(), next);
  }

  private static Change byArrival(Change old, Change event, boolean late) {
    boolean first = old == null || old.gone;
    long n = (first ? 0 : old.n) + (event.back ? -event.n : event.n);
    String text = first ? null : old.text;
    boolean setsText = !event.back && event.text != null && (text == null || !late);
    return new Change(
        event.id, late ? old.ts : event.ts, n, setsText ? event.text : text, false, false, 0);
  }

  private Row consumed(Change values, KeyHistory history) {
    return new Row(values, history, consuming, consumingSince, uncommitted.size());
  }

  private void add(Row row) {
    rows.put(row.values.id, row);
    everStored.add(row.values.shown());
  }

  private boolean mayHaveExpired(Row row) {
    long age = watermark - row.values.ts;
    return !table.offline
        && ((table.metadataTtl > 0 && age > table.metadataTtl)
            || (table.deletedKeysTtl > 0 && row.values.gone && age > table.deletedKeysTtl));
  }

  private Row best(String id, Predicate<Row> among) {
    return rows.get(id).stream().filter(among).max(RANK).orElse(null);
  }

  boolean judges(String id) {
    return !unjudged.contains(id);
  }

  /** Of the keys that had more than one row, how many are judged, and how many are not. */
  Map<Boolean, Long> countByJudged() {
    return rows.keySet().stream()
        .filter(id -> rows.get(id).size() > 1 || !judges(id))
        .collect(Collectors.partitioningBy(this::judges, Collectors.counting()));
  }

  boolean everStored(String shown) {
    return everStored.contains(shown);
  }

  /** The row of each judged key that is not deleted. */
  Map<String, String> visible() {
    return rows.keySet().stream()
        .filter(this::judges)
        .map(id -> best(id, row -> true).values)
        .filter(row -> !row.gone)
        .collect(Collectors.toMap(Change::id, Change::shown));
  }
}
