package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The rows that a table must hold after its events, worked out with a map. */
public final class Model {
  private static final int IDS_KEPT = 100;

  private final Map<String, Row> rows = new HashMap<>();
  private final Map<String, Set<String>> applied = new HashMap<>();
  private Merging merging;

  private record Row(long ts, String name, long amount, Long derived, boolean deleted) {}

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
    boolean merges =
        stored != null && !stored.deleted() && !event.deleted() && merging != Merging.FULL;
    boolean late = stored != null && event.ts() < stored.ts();
    if (late && !(merges && merging.needsKit() && ids.size() < IDS_KEPT)) {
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
                event.amount(),
                derive(event.amount(), null),
                event.deleted()));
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
        amount,
        derive(amount, stored.derived()),
        false);
  }

  private Long derive(long amount, Long stored) {
    return switch (merging) {
      case RULES -> Long.valueOf(amount * 2);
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
