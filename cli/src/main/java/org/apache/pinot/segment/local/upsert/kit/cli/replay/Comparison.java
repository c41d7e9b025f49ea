package org.apache.pinot.segment.local.upsert.kit.cli.replay;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.cli.io.RowPrinter;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.plan.KeyShape;
import org.apache.pinot.segment.local.upsert.kit.cli.plan.StockHeap;
import org.jspecify.annotations.Nullable;

/** Stock and the kit after the same events: the rows that differ, and what each cost. */
final class Comparison {
  private final Replay stock;
  private final Replay kit;

  Comparison(Replay stock, Replay kit) {
    this.stock = stock;
    this.kit = kit;
  }

  /** Prints and counts the rows, or the rows of an answer, that only one of the two has. */
  int printDifferences(@Nullable String query, RowPrinter.Format format, Terminal terminal) {
    List<String> columns = kit.definition.shownColumns();
    Function<Replay, Answer> ask =
        replay -> query == null ? Answer.ofRows(replay, columns) : Answer.ofQuery(replay, query);

    Multiset<List<?>> onlyStock = LinkedHashMultiset.create();
    ask.apply(stock).rows().accept(onlyStock::add);
    List<List<?>> onlyKit = new ArrayList<>();
    Answer kitAnswer = ask.apply(kit);
    kitAnswer
        .rows()
        .accept(
            row -> {
              if (!onlyStock.remove(row)) {
                onlyKit.add(row);
              }
            });

    List<List<?>> different = new ArrayList<>();
    onlyStock.forEach(row -> different.add(labelled("stock", row)));
    onlyKit.forEach(row -> different.add(labelled("kit", row)));
    if (query == null) {
      different.sort(
          Comparator.comparing(row -> row.subList(1, row.size()), Answer.byKey(kit.definition)));
    }
    new Answer(labelled("manager", kitAnswer.columns()), different::forEach)
        .print(format, terminal);
    return different.size();
  }

  void printCosts(PrintWriter err) {
    KeyShape shape = new KeyShape(kit.definition);
    kit.table.forEachRow(shape::observe);
    long stockHeap = new StockHeap(kit.definition, shape, true).bytes(stock.table.keyCount());
    try (RowPrinter printer = RowPrinter.aligned(err, List.of("", "stock", "kit"))) {
      printer.print(both("keys", replay -> Text.count(replay.table.keyCount())));
      printer.print(both("refused events", replay -> Text.count(replay.refused())));
      printer.print(
          List.of(
              "key index",
              Text.bytes(stockHeap) + " of heap (estimated)",
              Text.bytes(kit.stats().orElseThrow().indexBytes()) + " off the heap"));
      printer.print(
          both("ingest and commit", replay -> Text.count(replay.time().toMillis()) + " ms"));
    }
    err.flush();
  }

  private List<String> both(String label, Function<Replay, String> figure) {
    return List.of(label, figure.apply(stock), figure.apply(kit));
  }

  static <T> List<T> labelled(T label, List<? extends T> row) {
    return Stream.<T>concat(Stream.of(label), row.stream()).toList();
  }
}
