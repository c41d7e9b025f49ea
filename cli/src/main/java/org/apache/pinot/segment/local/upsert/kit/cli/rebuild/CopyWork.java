package org.apache.pinot.segment.local.upsert.kit.cli.rebuild;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Multimaps;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.ArrayRow;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Bench;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Entry;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.KeyWork;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Routing;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SliceOutput;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.StoredKey;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.Correction;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/** Gives the new table each key's row and history, with its derived columns worked out again. */
final class CopyWork implements KeyWork {
  private final RowForm form;
  private final Bench bench;
  private final @Nullable Correction correction;
  private final boolean isPartial;
  private final @Nullable Routing routing;

  /** Without a routing, keys stay in their partitions. */
  CopyWork(TableDefinition old, RowForm form, @Nullable Routing routing, Workshop workshop) {
    this.form = form;
    this.routing = routing;
    isPartial = old.isPartial();
    bench = new Bench(form, workshop);
    correction =
        old.isDedup()
            ? null
            : bench.correction(old.isPartial() ? Map.of() : newColumns(old, form.table));
  }

  /** A FULL table's row is one event, so an ingestion transform can run on it. */
  private static Map<String, Expression> newColumns(TableDefinition old, TableDefinition next) {
    Map<String, Expression> columns = new TreeMap<>();
    for (JsonNode transform : next.json().at("/ingestionConfig/transformConfigs")) {
      String column = transform.path("columnName").asText();
      String function = transform.path("transformFunction").asText();
      if (next.columns().contains(column)
          && !old.columns().contains(column)
          && !StringUtils.startsWithIgnoreCase(function.strip(), "groovy")) {
        Expression expression = Expression.parse(function);
        if (old.columns().containsAll(expression.identifiers())
            && next.columns().containsAll(expression.identifiers())) {
          columns.put(column, expression);
        }
      }
    }
    return columns;
  }

  @Override
  public void run(List<StoredKey> stored, Iterator<Entry> events, SliceOutput output) {
    if (correction == null) {
      stored.forEach(
          key ->
              key.all()
                  .forEach(
                      row -> {
                        output.add(row.values());
                        output.noteChange(null, row.values());
                      }));
      return;
    }
    for (Collection<StoredKey> places :
        Multimaps.index(stored, key -> ByteBuffer.wrap(key.key)).asMap().values()) {
      StoredKey key = places.size() == 1 ? places.iterator().next() : oneOf(places);
      StoredKey.Row holder = key.holder();
      key.pagesOf(holder).forEach(output::add);
      GenericRow row = form.fill(holder.values(), new GenericRow());
      try {
        correction.apply(row, new ArrayRow(form, holder.values()));
      } catch (EventRefusedException e) {
        throw new Refusal(
            "key "
                + form.describeKey(holder.values())
                + " cannot have the new table's columns: "
                + Text.reason(e));
      }
      @Nullable Object[] values = form.asStored(row);
      output.add(values);
      output.noteChange(null, values);
    }
  }

  /** For a key that the old table has in several partitions. */
  private StoredKey oneOf(Collection<StoredKey> places) {
    // A tombstone in a wrong partition has only cleared the key out of there.
    List<StoredKey> meant =
        places.stream()
            .filter(
                key ->
                    !isDeleted(key)
                        || key.partition
                            == Objects.requireNonNull(routing).partitionOf(key.holder().values()))
            .toList();
    StoredKey newest =
        Collections.max(
            meant.isEmpty() ? places : meant,
            (one, other) -> form.compare(one.holder().values(), other.holder().values()));
    if (isPartial
        && !isDeleted(newest)
        && meant.stream().filter(key -> !isDeleted(key)).count() > 1) {
      throw new Refusal(
          "key "
              + form.describeKey(newest.holder().values())
              + " has rows in partitions "
              + meant.stream()
                  .map(key -> Integer.toString(key.partition))
                  .sorted()
                  .collect(Collectors.joining(" and "))
              + ", each with some of its events. Mend it first (docs/repairs.md)");
    }
    return newest;
  }

  private boolean isDeleted(StoredKey key) {
    return form.isDeleted(key.holder().values());
  }

  @Override
  public void close() {
    bench.close();
  }
}
