package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.spi.config.table.TableConfig;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs random histories on stock and on the kit, and compares rows and key counts after each step.
 * Steps on which the kit means to differ are left to {@link BetterThanStockTest} and the
 * simulation.
 */
class DifferentialTest {
  private static final int STEPS = 14;

  @TempDir Path directory;

  private final List<String> history = new ArrayList<>();
  private Random random;
  private RandomTable table;
  private EmbeddedTable stock;
  private EmbeddedTable subject;
  private int serial;

  static IntStream seeds() {
    int first = Integer.getInteger("firstSeed", 0);
    return IntStream.range(first, first + Integer.getInteger("seeds", 60));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void kitAndStockHoldTheSameRowsAndKeys(int seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
    table = new RandomTable(random);
    TestTable definition = table.definition.layout(table.definition.has("metadataTTL") ? 0 : seed);
    history.add("seed " + seed + ": " + definition);
    try (EmbeddedTable onStock =
            EmbeddedTable.open(
                definition.stock(), definition.schema(), directory.resolve("stock"));
        EmbeddedTable onKit = definition.open(directory.resolve("kit"))) {
      stock = onStock;
      subject = onKit;
      for (int step = 0; step < STEPS; step++) {
        if (!table.offline) {
          consume();
        }
        changeSegments();
      }
    }
  }

  private List<Map<String, Object>> events() {
    return Stream.generate(() -> table.event(serial++)).limit(1 + random.nextInt(9)).toList();
  }

  private void consume() {
    for (Map<String, Object> event : events()) {
      both(event.toString(), each -> assertThat(each.ingest(event).reason()).isEmpty());
    }
  }

  private void changeSegments() {
    List<String> segments = stock.finishedSegments();
    String some = segments.isEmpty() ? null : segments.get(random.nextInt(segments.size()));
    int step = random.nextInt(10);
    boolean changes = some != null && !table.hasTtl;
    if (step == 0 && changes) {
      both("reload " + some, each -> each.reload(some));
    } else if (step == 1 && changes) {
      both("drop " + some, each -> each.drop(some));
    } else if (step == 2 && changes) {
      upload(some);
    } else if ((step == 3 || step == 4) && !table.definition.has("metadataTTL")) {
      restart();
    } else if ((step == 5 && !table.hasTtl) || table.offline) {
      upload(table.offline ? "batch" + serial : stock.uploadedName("u" + serial));
    } else if (stock.consuming().getSegment().getNumDocsIndexed() > 0) {
      finishConsuming(step);
    }
  }

  private void finishConsuming(int step) {
    if (step == 6 && !table.reverts && !table.hasTtl) {
      both("abort", EmbeddedTable::abort);
    } else if (step == 7 && !table.reverts && !table.hasTtl) {
      int events = 1 + random.nextInt(stock.uncommittedEvents());
      if (!table.compacts) {
        both("commit the first " + events, each -> each.commitFirst(events));
      }
    } else if (step == 8 && !table.partial && !table.hasTtl) {
      commitWhileConsuming();
    } else if (!table.sorted
        || !table.compacts
        || stock.consuming().getSegment().getNumDocsIndexed() > 0) {
      // Pinot 1.5 cannot compact a sorted segment that has had no event.
      both("commit", EmbeddedTable::commit);
    }
  }

  private void commitWhileConsuming() {
    Map<EmbeddedTable, EmbeddedTable.PendingCommit> commits = new HashMap<>();
    if (table.sorted && table.compacts) {
      return;
    }
    both("begin commit", each -> commits.put(each, each.beginCommit()));
    consume();
    both("build", each -> commits.get(each).build());
    consume();
    both("finish commit", each -> commits.get(each).finish());
  }

  private void upload(String name) {
    List<Map<String, Object>> events = events();
    boolean isRefresh = stock.finishedSegments().contains(name);
    // Distinct times, on both sides of the committed segments', and before the consuming one's.
    long latest =
        table.offline
            ? stock.creationTimeMs(8)
            : stock.consuming().getSegment().getSegmentMetadata().getIndexCreationTime();
    long created = latest - Duration.ofMinutes(1 + random.nextInt(8)).toMillis() + serial;
    both(
        "upload " + name + " at " + created + " " + events,
        each -> {
          each.upload(name, events, created);
          if (each == stock && isRefresh) {
            // Until then, stock has lost the keys whose comparison values the new version lowers.
            each.reload(name);
          }
        });
  }

  private void restart() {
    List<String> order = new ArrayList<>(stock.finishedSegments());
    Collections.shuffle(order, random);
    boolean backToStock = table.chance(4);
    TableConfig config = backToStock ? table.definition.stock() : table.definition.kit();
    both(
        "restart " + order + (backToStock ? " on stock" : ""),
        each -> each.restart(order, each == stock ? table.definition.stock() : config));
  }

  private void both(String description, Consumer<EmbeddedTable> step) {
    history.add(description);
    step.accept(stock);
    step.accept(subject);
    assertThat(TestTable.sorted(subject.rows()))
        .as(() -> String.join("\n", history))
        .containsExactlyInAnyOrderElementsOf(TestTable.sorted(stock.rows()));
    assertThat(subject.keyCount()).as(() -> String.join("\n", history)).isEqualTo(stock.keyCount());
  }
}
