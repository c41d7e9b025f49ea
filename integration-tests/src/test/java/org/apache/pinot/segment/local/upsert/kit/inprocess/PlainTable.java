package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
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
  record Change(String id, long ts, long n, String text, boolean gone, int serial) {
    Map<String, Object> columns() {
      return row("id", id, "ts", ts, "n", n, "text", text, "gone", gone, "serial", serial);
    }

    String shown() {
      return id + " ts=" + ts + " n=" + n + " text=" + text;
    }
  }

  /** {@code event} is a row's place among its segment's events. */
  private record Row(Change values, Set<Integer> seen, String segment, long created, int event) {}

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
      add(new Row(change, Set.of(), name, created, i));
      highestUpload = Math.max(highestUpload, change.ts);
    }
  }

  /** Pinot brings a dropped row's rivals back only at the next load of their segments. */
  void drop(String name) {
    for (String id : rows.keySet()) {
      Row committed = best(id, row -> !row.segment.equals(consuming));
      if (committed != null && committed.segment.equals(name)) {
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
    Row row =
        table.partial && stored != null
            ? merged(stored, event)
            : consumed(event, Set.of(event.serial));
    if (row != null) {
      add(row);
    }
    uncommitted.add(event);
  }

  private Row merged(Row stored, Change event) {
    Change old = stored.values;
    boolean late = event.ts < old.ts;
    boolean merges = !old.gone && !event.gone;
    if (event.ts <= old.ts && stored.created > consumingSince) {
      return null;
    } else if (table.hasEventIds && stored.seen.contains(event.serial)) {
      return late ? null : consumed(old, stored.seen);
    } else if (late && !(merges && table.mergesLateEvents)) {
      return null;
    }
    Set<Integer> seen = Sets.union(stored.seen, Set.of(event.serial)).immutableCopy();
    if (!merges) {
      return consumed(event, seen);
    }
    String text = event.text == null || (late && old.text != null) ? old.text : event.text;
    return consumed(
        new Change(
            event.id, Math.max(old.ts, event.ts), old.n + event.n, text, false, event.serial),
        seen);
  }

  private Row consumed(Change values, Set<Integer> seen) {
    return new Row(values, seen, consuming, consumingSince, uncommitted.size());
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
