package org.apache.pinot.segment.local.upsert.kit.cli.replay;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputEvent;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Outcomes;
import org.apache.pinot.segment.local.upsert.kit.cli.io.RowPrinter;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.embedded.EventPreview;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.merge.StateLayout;
import org.apache.pinot.segment.local.upsert.kit.release.NewerTypes;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.BooleanUtils;
import org.apache.pinot.spi.utils.BytesUtils;
import org.jspecify.annotations.Nullable;

/** Follows one key through a replay, and prints what each of its events did. */
final class Explainer implements AutoCloseable {
  private static final List<String> STEP = List.of("column", "stored", "event", "rule", "result");

  private final Replay replay;
  private final Terminal terminal;
  private final EventPreview preview;
  private final UnaryOperator<String> ruleOf;
  private final @Nullable StateLayout layout;
  private final Map<String, Object> key;

  /** CSV and JSON get one list of all steps; people get a small table for each event. */
  private final @Nullable RowPrinter flat;

  private long matches;

  Explainer(Replay replay, String keyText, RowPrinter.Format format, Terminal terminal) {
    TableDefinition table = replay.definition;
    if (table.config().getTableType() == TableType.OFFLINE) {
      throw new Mistake("--explain needs a REALTIME table: an OFFLINE one merges no events");
    }
    this.replay = replay;
    this.terminal = terminal;
    preview = new EventPreview(table.config(), table.schema());
    String whole = table.isDedup() ? "keep the first" : "replace the row";
    ruleOf = table.isPartial() ? table.planInEffect()::ruleOf : column -> whole;
    layout = table.state().orElse(null);
    key = parseKey(keyText, table);
    flat =
        format == RowPrinter.Format.TABLE
            ? null
            : format.printer(
                terminal, Stream.concat(Stream.of("line", "outcome"), STEP.stream()).toList());
  }

  private static Map<String, Object> parseKey(String text, TableDefinition table) {
    List<String> columns = table.keyColumns();
    List<String> parts = Splitter.on(',').limit(columns.size()).splitToList(text);
    if (parts.size() < columns.size()) {
      throw new Mistake(
          "--explain needs a value for each key column: " + String.join(",", columns));
    }
    Map<String, Object> key = new HashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      DataType type = table.schema().getFieldSpecFor(columns.get(i)).getDataType();
      String part = parts.get(i);
      try {
        key.put(
            columns.get(i),
            switch (type) {
              case STRING, JSON -> part;
              case BYTES -> part.strip().toLowerCase(Locale.ROOT);
              case BOOLEAN -> BooleanUtils.toBoolean(part.strip());
              default ->
                  NewerTypes.isUuid(type)
                      ? part.strip().toLowerCase(Locale.ROOT)
                      : type.convertInternal(part.strip());
            });
      } catch (IllegalArgumentException e) {
        throw new Mistake(
            "--explain: '" + part + "' is not a " + type + ", as " + columns.get(i) + " is", e);
      }
    }
    return key;
  }

  /** Ingests the event as {@link Replay#ingest} does, explaining it if it has the key. */
  @Nullable String ingest(InputEvent event) {
    List<Map<String, Object>> rows;
    try {
      rows = preview.rowsOf(event.fields());
    } catch (RuntimeException refusedAgainBelow) {
      rows = List.of();
    }
    Optional<Map<String, Object>> incoming =
        (rows.isEmpty() ? Stream.of(event.fields()) : rows.stream())
            .filter(this::hasKey)
            .reduce((first, last) -> last);
    if (incoming.isEmpty()) {
      return replay.ingest(event);
    }
    Map<String, Object> stored = storedRow();

    String refusal = replay.ingest(event);
    Map<String, Object> result = storedRow();

    String outcome;
    if (refusal != null) {
      outcome = "refused: " + refusal;
    } else if (rows.isEmpty()) {
      outcome = "skipped: the table's filter or unnesting leaves no row of it";
    } else if (replay.definition.isDedup()) {
      outcome = deduplicated(stored);
    } else {
      outcome =
          replay
                  .unusualOutcome()
                  .map(Outcomes::explained)
                  .orElseGet(() -> effect(stored, incoming.get(), result))
              + (replay.lastWasInexact() ? "; in order, the result might differ" : "");
    }
    print(event.line(), outcome, stored, incoming.get(), result);
    return refusal;
  }

  private String deduplicated(Map<String, Object> stored) {
    if (!replay.lastWasStored()) {
      return "dropped: its key was seen before";
    }
    return stored.isEmpty()
        ? "stored: the key's first event"
        : "stored again: its key had outlived metadataTTL";
  }

  private boolean hasKey(Map<String, Object> row) {
    return key.entrySet().stream()
        .allMatch(
            part ->
                Text.of(part.getValue())
                    .equals(Text.of(row.getOrDefault(part.getKey(), List.of()))));
  }

  /** Past metadataTTL a key can have several valid rows; the last is the one that merges. */
  private Map<String, Object> storedRow() {
    List<Map<String, Object>> rows = replay.table.validRowsWith(key);
    return rows.isEmpty() ? Map.of() : rows.get(rows.size() - 1);
  }

  private String effect(
      Map<String, Object> stored, Map<String, Object> event, Map<String, Object> result) {
    boolean older =
        replay.definition.comparisonColumns().stream()
            .anyMatch(
                column ->
                    event.containsKey(column)
                        && !Objects.equals(event.get(column), result.get(column)));
    if (older && stored.equals(result)) {
      return Outcomes.explained(MergeOutcome.LATE_SKIPPED);
    }
    if (isDeleted(result)) {
      return "applied: it deletes the row";
    }
    if (stored.isEmpty()) {
      return "applied: the key's first row";
    }
    return isDeleted(stored) ? "applied: it starts the deleted row afresh" : "applied";
  }

  private boolean isDeleted(Map<String, Object> row) {
    String column = replay.definition.upsert().getDeleteRecordColumn();
    Object flag = column == null ? null : row.get(column);
    return flag != null && BooleanUtils.toBoolean(flag);
  }

  private void print(
      long line,
      String outcome,
      Map<String, Object> stored,
      Map<String, Object> event,
      Map<String, Object> result) {
    matches++;
    List<List<?>> steps = new ArrayList<>();
    for (String column : replay.definition.columns()) {
      if (Stream.of(stored, event, result).anyMatch(row -> row.get(column) != null)) {
        String rule = ruleOf.apply(column);
        StateLayout state = layout != null && layout.column().equals(column) ? layout : null;
        steps.add(
            state == null
                ? Arrays.asList(
                    column, stored.get(column), event.get(column), rule, result.get(column))
                : Arrays.asList(
                    column, spelled(state, stored), null, rule, spelled(state, result)));
      }
    }
    terminal.clearProgress();
    if (flat != null) {
      for (List<?> step : steps) {
        flat.print(Stream.<Object>concat(Stream.of(line, outcome), step.stream()).toList());
      }
    } else {
      terminal.out.println(Text.printable("line " + line + ": " + outcome));
      new Answer(STEP, steps::forEach).print(RowPrinter.Format.TABLE, terminal);
      terminal.out.println();
    }
  }

  private static @Nullable String spelled(StateLayout state, Map<String, Object> row) {
    Object hex = row.get(state.column());
    return hex == null ? null : state.describe(BytesUtils.toBytes((String) hex));
  }

  @Override
  public void close() {
    if (flat != null) {
      flat.close();
    }
    terminal.note(Text.count(matches, "event") + " had this key");
  }
}
