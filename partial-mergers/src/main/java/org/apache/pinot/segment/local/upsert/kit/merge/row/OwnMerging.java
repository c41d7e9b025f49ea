package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.segment.readers.LazyRow;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Columns;
import org.apache.pinot.segment.local.upsert.merger.PartialUpsertMerger;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/** Runs a user's {@code partialUpsertMergerClass} when and as Pinot does. */
public final class OwnMerging implements Merging {
  private final PartialUpsertMerger merger;
  private final Column[] targets;
  private final Map<String, Column> byName = new LinkedHashMap<>();

  public OwnMerging(PartialUpsertMerger merger, Columns columns, Column[] targets) {
    this.merger = merger;
    this.targets = targets;
    columns.all.forEach(column -> byName.put(column.name, column));
  }

  @Override
  public void merge(Draft draft) {
    if (!draft.hasPrevious()) {
      return;
    }
    if (draft.kind.isLate()) {
      draft.noteDependenceOnOrder();
    }
    // A merger may change the event directly, and may fail after doing so.
    GenericRow event = new GenericRow();
    event.init(draft.event);
    event.getFieldToValueMap().replaceAll((name, value) -> detach(value));
    Map<String, Object> results = new HashMap<>();
    Previous previous = new Previous(draft);
    RuntimeException failure = null;
    try {
      merger.merge(previous, event, results);
    } catch (RuntimeException e) {
      failure = e;
    }
    if (previous.fault != null) {
      throw previous.fault;
    }
    if (failure != null) {
      throw new EventRefusedException(
          "*",
          RefusalCause.RULE_FAILED,
          merger.getClass().getName() + " failed: " + failure,
          failure);
    }
    for (Column column : targets) {
      Object value = results.get(column.name);
      if (value == null && !results.containsKey(column.name) && !event.isNullValue(column.name)) {
        value = event.getValue(column.name);
      }
      if (!Objects.deepEquals(value, draft.incoming(column))) {
        draft.setComputed(column, value);
      }
    }
  }

  /** A copy that the merger is free to change. */
  private static @Nullable Object detach(@Nullable Object value) {
    if (value instanceof Object[]) {
      return ((Object[]) value).clone();
    }
    if (value instanceof byte[]) {
      return ((byte[]) value).clone();
    }
    return value instanceof Map ? new LinkedHashMap<>((Map<?, ?>) value) : value;
  }

  private final class Previous extends LazyRow {
    private final Draft draft;
    private final Map<String, Object> values = new HashMap<>();

    /** A failure to read the segment, which is neither the merger's fault nor the event's. */
    private @Nullable RuntimeException fault;

    Previous(Draft draft) {
      this.draft = draft;
    }

    @Override
    public @Nullable Object getValue(String name) {
      Column column = byName.get(name);
      try {
        return column == null
            ? null
            : values.computeIfAbsent(name, unused -> detach(draft.stored(column)));
      } catch (RuntimeException e) {
        fault = e;
        throw e;
      }
    }

    @Override
    public boolean isNullValue(String name) {
      return getValue(name) == null;
    }

    @Override
    public Set<String> getColumnNames() {
      return byName.values().stream()
          .filter(draft::storedRowHas)
          .map(column -> column.name)
          .collect(Collectors.toCollection(LinkedHashSet::new));
    }
  }
}
