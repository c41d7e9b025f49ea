package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.row;
import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.sorted;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.spi.config.table.HashFunction;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random dedup tables and histories: against stock where it is right, and against a plain model.
 */
class DedupDifferentialTest {
  private static final int SEEDS = Integer.getInteger("seeds", 24);
  private static final int STEPS = 60;
  private static final int TTL = 40;
  private static final List<String> KEY_TYPES =
      List.of("STRING", "LONG", "INT", "DOUBLE", "FLOAT", "BYTES", "BIG_DECIMAL", "TIMESTAMP");
  private static final List<String> TIME_TYPES =
      List.of("LONG", "INT", "DOUBLE", "FLOAT", "BIG_DECIMAL", "TIMESTAMP");

  @TempDir Path directory;

  private Random random;
  private String keyType;
  private boolean hasTtl;
  private boolean isComposite;
  private int events;

  static IntStream seeds() {
    return IntStream.range(0, SEEDS);
  }

  private TestTable draw(int seed) {
    random = new Random(seed * 7919L);
    HashFunction hash = HashFunction.values()[seed % HashFunction.values().length];
    keyType =
        hash == HashFunction.UUID || seed % 5 == 0
            ? "UUID"
            : KEY_TYPES.get(random.nextInt(KEY_TYPES.size()));
    hasTtl = random.nextBoolean();
    isComposite = hash != HashFunction.UUID && random.nextInt(4) == 0;
    return TestTable.dedup(
            "id " + keyType.replace("UUID", "STRING"),
            "part INT",
            "n INT",
            "at " + TIME_TYPES.get(random.nextInt(TIME_TYPES.size())),
            "ts LONG")
        .key(isComposite ? new String[] {"id", "part"} : new String[] {"id"})
        .upsert("hashFunction", hash)
        .upsert("dedupTimeColumn", random.nextBoolean() ? "at" : "ts")
        .upsert("metadataTTL", hasTtl ? TTL : 0)
        .upsert("preload", random.nextBoolean() ? "ENABLE" : "DISABLE")
        .layout(random.nextInt(3));
  }

  private Map<String, Object> event(int key, int time) {
    Object id =
        switch (keyType) {
          case "UUID" -> new UUID(key, 7).toString();
          case "STRING" -> "é" + key;
          case "BYTES" -> "ab%04x".formatted(key);
          default -> (long) key;
        };
    return row(
        "id",
        id,
        "part",
        isComposite ? key % 2 : events % 2,
        "n",
        ++events,
        "at",
        (long) time,
        "ts",
        time);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void hasStocksRowsAndKeyCounts(int seed) {
    TestTable definition = draw(seed);
    try (EmbeddedTable stock =
            EmbeddedTable.open(
                definition.stock(), definition.schema(), directory.resolve("stock"));
        EmbeddedTable kit = definition.open(directory.resolve("kit"))) {
      for (int step = 0; step < STEPS; step++) {
        int choice = random.nextInt(16);
        List<String> finished = kit.finishedSegments();
        String segment = finished.isEmpty() ? null : finished.get(random.nextInt(finished.size()));
        List<Map<String, Object>> batch =
            Stream.generate(
                    () -> event(random.nextInt(40), 100 + events - random.nextInt(TTL * 3 / 2)))
                .limit(5)
                .toList();
        for (EmbeddedTable table : List.of(stock, kit)) {
          if (choice < 3) {
            table.commit();
          } else if (choice == 3 && segment != null) {
            table.reload(segment);
          } else if (choice == 4 && segment != null) {
            table.drop(segment);
          } else if (choice == 5 || choice == 6) {
            // Either manager reads what the other has left, the watermark's file included.
            table.restart(
                List.of(),
                table == kit && (choice == 5 || step % 2 == 0)
                    ? definition.kit()
                    : definition.stock());
          } else {
            batch.forEach(event -> assertThat(table.ingest(event).reason()).isEmpty());
          }
        }
        assertThat(sorted(kit.rows()))
            .as("step %d of %s", step, definition)
            .isEqualTo(sorted(stock.rows()));
        // Expired keys leave at different moments, and both are rid of them when a segment starts.
        if (!hasTtl || choice < 3) {
          assertThat(kit.keyCount())
              .as("step %d of %s", step, definition)
              .isEqualTo(stock.keyCount());
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noMishapDropsAnEventWronglyOrStoresOneTwice(int seed) {
    TestTable definition = draw(seed);
    // An event that is sent again has its first time, as it does when a producer retries.
    Map<Integer, Integer> times = new HashMap<>();
    Set<Integer> known = new HashSet<>();
    List<Integer> expected = new ArrayList<>();
    int watermark = 0;
    try (EmbeddedTable table = definition.open(directory)) {
      for (int step = 0; step < STEPS; step++) {
        String away = mishap(table);
        for (int i = 0; i < 4; i++) {
          int key = Math.max(0, events / 2 - random.nextInt(TTL));
          int time = times.computeIfAbsent(key, unused -> 100 + events);
          table.ingest(event(key, time));
          if (known.add(key) || (hasTtl && time < watermark - TTL)) {
            expected.add(events);
          }
          watermark = Math.max(watermark, time);
        }
        if (away != null) {
          table.mishaps().bringOnline(away);
        }
        assertThat(table.rows())
            .as("step %d of %s", step, definition)
            .extracting(row -> row.get("n"))
            .containsExactlyInAnyOrderElementsOf(expected);
      }
    }
  }

  /** Returns the segment that it has left away, if any. */
  private String mishap(EmbeddedTable table) {
    List<String> order = new ArrayList<>(table.finishedSegments());
    Collections.shuffle(order, random);
    String segment = order.isEmpty() ? null : order.get(0);
    int some = random.nextInt(table.uncommittedEvents() + 1);
    order.add(random.nextInt(order.size() + 1), EmbeddedTable.CONSUME);
    switch (random.nextInt(12)) {
      case 0, 1 -> table.commit();
      case 2 -> table.commitFirst(some);
      case 3 -> table.abort();
      case 4 -> table.restart(order);
      case 5 -> table.mishaps().restartWithoutDataDirectory(order);
      case 6 -> Optional.ofNullable(segment).ifPresent(table::reload);
      case 7 -> {
        Optional.ofNullable(segment).ifPresent(table.mishaps()::takeOffline);
        return segment;
      }
      case 8 -> {
        EmbeddedTable.PendingCommit commit = table.beginCommit();
        table.sweep();
        commit.finish();
      }
      default -> table.sweep();
    }
    return null;
  }
}
