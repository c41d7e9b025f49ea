package org.apache.pinot.segment.local.upsert.kit.cli.replay;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.pinot.common.response.broker.ResultTable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.RowPrinter;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.jspecify.annotations.Nullable;

/** What a replay prints of a table: all its rows, or the answer to a query. */
record Answer(List<String> columns, Consumer<Consumer<List<?>>> rows) {
  /** A larger table is printed as it is stored, so that its rows need not fit in memory. */
  private static final int MOST_KEYS_SORTED = 100_000;

  static Answer ofRows(Replay replay, List<String> columns) {
    Answer stored =
        new Answer(
            columns,
            sink ->
                replay.table.forEachRow(
                    row -> sink.accept(columns.stream().map(row::get).toList())));
    if (replay.table.keyCount() > MOST_KEYS_SORTED) {
      return stored;
    }
    List<List<?>> sorted = new ArrayList<>();
    stored.rows.accept(sorted::add);
    sorted.sort(byKey(replay.definition));
    return new Answer(columns, sorted::forEach);
  }

  static Answer ofQuery(Replay replay, String sql) {
    ResultTable result;
    try {
      result = replay.table.query(sql);
    } catch (RuntimeException e) {
      if (ExceptionUtils.getRootCause(e) instanceof ClassCastException cast
          && Text.reason(cast).contains("SqlSelect")) {
        throw new Mistake("the query must be one SELECT from the table, with no join", e);
      }
      // The parser goes on to list every token that it expected.
      throw new Mistake(
          "the query failed: " + StringUtils.substringBefore(Text.reason(e), "\n"), e);
    }
    List<List<?>> rows =
        result.getRows().stream()
            .<List<?>>map(row -> Arrays.stream(row).map(Answer::comparable).toList())
            .toList();
    return new Answer(List.of(result.getDataSchema().getColumnNames()), rows::forEach);
  }

  /** Orders rows that begin with the table's key. */
  static Comparator<List<?>> byKey(TableDefinition table) {
    int keyColumns = table.keyColumns().size();
    return (left, right) -> {
      int order = 0;
      for (int i = 0; order == 0 && i < keyColumns; i++) {
        order = compare(left.get(i), right.get(i));
      }
      return order;
    };
  }

  @SuppressWarnings("unchecked") // A key column holds one comparable type.
  private static int compare(@Nullable Object left, @Nullable Object right) {
    return left == null || right == null
        ? Boolean.compare(left != null, right != null)
        : ((Comparable<Object>) left).compareTo(right);
  }

  /** Pinot returns a multi-value cell as an array, which has no equality. */
  private static @Nullable Object comparable(@Nullable Object cell) {
    return cell != null && cell.getClass().isArray() ? JsonText.MAPPER.valueToTree(cell) : cell;
  }

  void print(RowPrinter.Format format, Terminal terminal) {
    try (RowPrinter printer = format.printer(terminal, columns)) {
      rows.accept(printer::print);
    }
  }
}
