package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** The rows that a table must hold after its events, worked out with a map. */
public final class Model {
  static final int LARGEST_PAYMENT = 900;

  private final Map<String, Row> rows = new HashMap<>();
  private final Map<String, History> histories = new HashMap<>();
  private Merging merging;

  private record Row(
      long ts, String name, long namedAt, long amount, Long derived, boolean deleted) {}

  /** What a key with a state has taken. */
  private static final class History {
    final Set<String> ids = new HashSet<>();
    final List<Event> sinceDelete = new ArrayList<>();
    Merging rules;
    long deletedAt = Long.MIN_VALUE;
    long withoutIdsUpTo = Long.MIN_VALUE;
    long byOtherRulesUpTo = Long.MIN_VALUE;
  }

  public Model(Merging merging) {
    this.merging = merging;
  }

  public synchronized void continueWith(Merging next) {
    merging = next;
  }

  public synchronized void apply(Event event) {
    Row stored = rows.get(event.id());
    if (merging.needsKit()) {
      History history = histories.computeIfAbsent(event.id(), id -> new History());
      noteChangeOfRules(history, stored);
      if (event.ts() >= history.deletedAt
          && event.ts() > history.withoutIdsUpTo
          && history.ids.add(event.eventId())) {
        rows.put(
            event.id(),
            event.deleted()
                ? afterDelete(stored, event, history)
                : afterUpdate(stored, event, history));
      }
    } else if (stored == null || event.ts() >= stored.ts()) {
      histories.remove(event.id());
      boolean merges =
          stored != null && !stored.deleted() && !event.deleted() && merging != Merging.FULL;
      rows.put(
          event.id(),
          new Row(
              event.ts(),
              merges && event.name() == null ? stored.name() : event.name(),
              event.ts(),
              event.amount() + (merges ? stored.amount() : 0),
              merges ? stored.derived() : null,
              event.deleted()));
    }
  }

  private void noteChangeOfRules(History history, Row stored) {
    if (stored != null && history.rules != merging) {
      history.byOtherRulesUpTo = stored.ts();
      history.withoutIdsUpTo = history.rules == null ? stored.ts() : history.withoutIdsUpTo;
    }
    history.rules = merging;
  }

  private Row afterDelete(Row stored, Event delete, History history) {
    history.deletedAt = delete.ts();
    history.sinceDelete.removeIf(event -> event.ts() <= delete.ts());
    if (stored == null || delete.ts() >= stored.ts()) {
      return new Row(delete.ts(), null, Long.MIN_VALUE, 0, null, true);
    }
    long amount = history.byOtherRulesUpTo > delete.ts() ? stored.amount() : 0;
    for (Event event :
        history.byOtherRulesUpTo > delete.ts() ? List.<Event>of() : history.sinceDelete) {
      amount = combine(amount, event);
    }
    String name = stored.namedAt() > delete.ts() ? stored.name() : null;
    return new Row(stored.ts(), name, stored.namedAt(), amount, derive(amount), false);
  }

  private Row afterUpdate(Row stored, Event event, History history) {
    history.sinceDelete.add(event);
    Row old =
        stored != null && !stored.deleted()
            ? stored
            : new Row(event.ts(), null, Long.MIN_VALUE, 0, null, true);
    long amount = combine(old.amount(), event);
    boolean renames =
        !isRefund(event)
            && event.name() != null
            && (old.name() == null || event.ts() >= old.namedAt());
    return new Row(
        Math.max(old.ts(), event.ts()),
        renames ? event.name() : old.name(),
        renames ? event.ts() : old.namedAt(),
        amount,
        derive(amount),
        false);
  }

  private boolean isRefund(Event event) {
    return merging == Merging.BY_TIME && event.amount() > LARGEST_PAYMENT;
  }

  private long combine(long amount, Event event) {
    return merging == Merging.OTHER_RULES
        ? Math.max(amount, event.amount())
        : amount + (isRefund(event) ? -event.amount() : event.amount());
  }

  private long derive(long amount) {
    return merging == Merging.OTHER_RULES ? amount + 1 : amount * 2;
  }

  /** What an UPDATE of the amount does. */
  public synchronized void addTo(String id, long more) {
    Row row = rows.get(id);
    if (row != null && !row.deleted()) {
      long amount = row.amount() + more;
      rows.put(
          id,
          new Row(
              row.ts(),
              row.name(),
              row.namedAt(),
              amount,
              merging.needsKit() ? (Long) derive(amount) : null,
              false));
    }
  }

  /** What a DELETE does. */
  public synchronized void delete(String id) {
    Row row = rows.get(id);
    if (row != null && !row.deleted()) {
      apply(new Event(id, row.ts(), null, 0, true, UUID.randomUUID().toString()));
    }
  }

  /** The live rows, in {@link Table#COLUMNS}. */
  public synchronized Set<List<String>> rows() {
    Set<List<String>> live = new HashSet<>();
    rows.forEach(
        (id, row) -> {
          if (!row.deleted()) {
            live.add(
                Stream.of(id, row.ts(), row.name(), row.amount(), row.derived())
                    .map(String::valueOf)
                    .toList());
          }
        });
    return live;
  }
}
