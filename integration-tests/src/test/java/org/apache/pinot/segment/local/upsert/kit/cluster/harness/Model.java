package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The rows that a table must hold after its events, worked out with a map. */
public final class Model {
  static final int LARGEST_PAYMENT = 900;

  private final Map<String, Row> rows = new HashMap<>();
  private final Map<String, Set<String>> applied = new HashMap<>();
  private final ListMultimap<String, Event> delivered = ArrayListMultimap.create();
  private Merging merging;

  private record Row(
      long ts, String name, long namedAt, long amount, Long derived, boolean deleted) {}

  public Model(Merging merging) {
    this.merging = merging;
  }

  public synchronized void continueWith(Merging next) {
    merging = next;
  }

  public synchronized void apply(Event event) {
    Row stored = rows.get(event.id());
    Set<String> ids = applied.computeIfAbsent(event.id(), id -> new HashSet<>());
    if (merging.needsKit() && ids.contains(event.eventId())) {
      return;
    }
    if (merging == Merging.BY_TIME) {
      ids.add(event.eventId());
      delivered.put(event.id(), event);
      rows.put(
          event.id(), event.deleted() ? afterDelete(stored, event) : afterUpdate(stored, event));
      return;
    }
    boolean merges =
        stored != null && !stored.deleted() && !event.deleted() && merging != Merging.FULL;
    boolean late = stored != null && event.ts() < stored.ts();
    if (late && !(merges && merging.needsKit())) {
      return;
    }
    ids.add(event.eventId());
    rows.put(
        event.id(),
        merges
            ? merge(stored, event, late)
            : new Row(
                event.ts(),
                event.name(),
                event.ts(),
                event.amount(),
                derive(event.amount(), null),
                event.deleted()));
  }

  /** A late delete leaves the row, and only bars the older events that are still to come. */
  private Row afterDelete(Row stored, Event delete) {
    return stored != null && delete.ts() < stored.ts()
        ? stored
        : new Row(delete.ts(), null, Long.MIN_VALUE, 0, null, true);
  }

  private Row afterUpdate(Row stored, Event event) {
    if (delivered.get(event.id()).stream().anyMatch(e -> e.deleted() && e.ts() >= event.ts())) {
      return stored;
    }
    Row old = stored != null ? stored : new Row(event.ts(), null, Long.MIN_VALUE, 0, null, true);
    boolean refund = event.amount() > LARGEST_PAYMENT;
    long amount = old.amount() + (refund ? -event.amount() : event.amount());
    boolean renames =
        !refund
            && event.name() != null
            && (event.ts() == old.namedAt()
                ? event.name().compareTo(old.name()) > 0
                : event.ts() > old.namedAt());
    return new Row(
        Math.max(old.ts(), event.ts()),
        renames ? event.name() : old.name(),
        renames ? event.ts() : old.namedAt(),
        amount,
        derive(amount, null),
        false);
  }

  private Row merge(Row stored, Event event, boolean late) {
    long amount =
        merging == Merging.OTHER_RULES
            ? Math.max(stored.amount(), event.amount())
            : stored.amount() + event.amount();
    boolean keepsName = event.name() == null || (late && stored.name() != null);
    return new Row(
        Math.max(stored.ts(), event.ts()),
        keepsName ? stored.name() : event.name(),
        stored.namedAt(),
        amount,
        derive(amount, stored.derived()),
        false);
  }

  private Long derive(long amount, Long stored) {
    return switch (merging) {
      case RULES, BY_TIME -> Long.valueOf(amount * 2);
      case OTHER_RULES -> Long.valueOf(amount + 1);
      case FULL, PARTIAL -> stored;
    };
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
