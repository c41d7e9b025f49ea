package org.apache.pinot.segment.local.upsert.kit.inprocess;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.apache.pinot.segment.local.upsert.kit.release.NewerTypes;
import org.apache.pinot.spi.config.table.HashFunction;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** A random table that uses only what stock has, and events for it. */
final class RandomTable {
  private static final int KEYS = 12;

  final TestTable definition;
  final boolean offline;
  final boolean partial;
  final boolean severalComparisons;
  final boolean hasTtl;
  final boolean sorted;
  final boolean compacts;

  /** Whether a row depends on the rows before it. */
  final boolean reverts;

  private final Random random;
  private final List<DataType> keyTypes = new ArrayList<>();
  private final DataType comparisonType;
  private final boolean deletes;
  private int clock;

  RandomTable(Random random) {
    this.random = random;
    offline = chance(8);
    partial = !offline && chance(2);
    deletes = chance(2);
    hasTtl = !offline && chance(4);
    // Stock loses rows to them at a FULL table's commit, and their values at a delete.
    severalComparisons = partial && !hasTtl && !deletes && chance(2);
    sorted = chance(5);
    definition =
        new TestTable(
            partial ? "PARTIAL" : "FULL",
            "serial INT",
            "text STRING",
            "total LONG",
            "low DOUBLE",
            "list INT[]",
            "set STRING[]",
            "gone BOOLEAN");
    chooseKey();
    comparisonType =
        hasTtl
            ? pick(DataType.INT, DataType.LONG, DataType.FLOAT, DataType.DOUBLE)
            : pick(
                DataType.INT,
                DataType.LONG,
                DataType.DOUBLE,
                DataType.STRING,
                DataType.BIG_DECIMAL,
                DataType.TIMESTAMP);
    definition.column("v " + comparisonType).column("w " + comparisonType);
    if (!offline || chance(2) || Feature.STRICT_OFFLINE_TABLES.isPresent()) {
      definition.upsert("comparisonColumns", severalComparisons ? List.of("v", "w") : List.of("v"));
    }
    compacts =
        !offline
            && (!keyTypes.contains(DataType.BYTES)
                || Feature.COMPACTS_BYTES_WITH_DICTIONARY.isPresent())
            && chance(3);
    chooseFeatures();
    reverts =
        partial
            || definition.has("dropOutOfOrderRecord")
            || definition.has("outOfOrderRecordColumn");
  }

  private void chooseKey() {
    String[] names = chance(4) ? new String[] {"id", "id2"} : new String[] {"id"};
    for (String name : names) {
      DataType type =
          pick(
              DataType.INT,
              DataType.LONG,
              DataType.STRING,
              DataType.STRING,
              DataType.STRING,
              DataType.DOUBLE,
              DataType.FLOAT,
              DataType.BYTES,
              DataType.BIG_DECIMAL,
              DataType.TIMESTAMP);
      if (Feature.NEWER_TYPES.isPresent() && chance(5)) {
        type = DataType.valueOf(NewerTypes.UUID);
      }
      keyTypes.add(type);
      definition.column(name + " " + type);
    }
    definition
        .key(names)
        .upsert("hashFunction", chance(2) ? HashFunction.NONE : pick(HashFunction.values()));
  }

  private void chooseFeatures() {
    if (offline) {
      definition.offline();
    }
    if (partial) {
      definition.upsert(
          "partialUpsertStrategies",
          Map.of(
              "text",
              pick("OVERWRITE", "IGNORE"),
              "total",
              "INCREMENT",
              "low",
              pick("MIN", "MAX"),
              "list",
              "APPEND",
              "set",
              "UNION"));
    }
    if (partial && Feature.POST_MERGE_TRANSFORMS.isPresent() && chance(2)) {
      definition
          .column("derived DOUBLE")
          .upsert(
              "postPartialUpsertTransformConfigs",
              List.of(Map.of("columnName", "derived", "transformFunction", "plus(total, low)")));
    }
    if (deletes) {
      definition.upsert("deleteRecordColumn", "gone");
    }
    if (hasTtl) {
      chooseTtl();
    } else if (!offline && chance(2)) {
      definition.upsert("snapshot", "ENABLE").upsert("preload", pick("ENABLE", "DISABLE"));
    }

    if (chance(3)) {
      definition.upsert("consistencyMode", pick("SYNC", "SNAPSHOT"));
    } else if (!offline && chance(4)) {
      definition.upsert("dropOutOfOrderRecord", true);
    } else if (!offline && chance(4)) {
      definition.column("late BOOLEAN").upsert("outOfOrderRecordColumn", "late");
    }
    definition.upsert("enableCommitTimeCompaction", compacts);
    if (sorted) {
      definition.indexing("sortedColumn", List.of("text"));
    }
    if (chance(4)) {
      definition.indexing("noDictionaryColumns", List.of("id", "v", "total"));
    }
    if (chance(4)) {
      definition.setting("index.maxMemory", "32KB");
    }
  }

  private void chooseTtl() {
    definition.upsert("snapshot", "ENABLE");
    if (!deletes || chance(3)) {
      definition.upsert("metadataTTL", 12);
    } else {
      definition
          .upsert("deletedKeysTTL", 6)
          .upsert("enableDeletedKeysCompactionConsistency", chance(2));
    }
  }

  /** An event that is mostly on time, often a tie, and sometimes late. */
  Map<String, Object> event(int serial) {
    clock += random.nextInt(2);
    int key = random.nextInt(KEYS);
    Map<String, Object> event =
        TestTable.row(
            "serial", serial,
            "text", chance(2) ? null : "t" + random.nextInt(4),
            "total", chance(3) ? null : random.nextInt(100),
            "low", chance(2) ? null : random.nextInt(100) / 4.0,
            "list", chance(2) ? null : List.of(serial),
            "set", chance(2) ? null : List.of("s" + random.nextInt(9), "r"),
            "gone", deletes && chance(6));
    event.put("id", valueOf(keyTypes.get(0), keyTypes.size() == 1 ? key : key / 3));
    if (keyTypes.size() > 1) {
      event.put("id2", valueOf(keyTypes.get(1), key % 3));
    }
    int version = Math.max(0, clock - (chance(4) ? random.nextInt(8) : 0));
    event.put(
        severalComparisons && chance(2) ? "w" : "v",
        comparisonType == DataType.STRING ? "%05d".formatted(version) : (Object) (long) version);
    return event;
  }

  private static Object valueOf(DataType type, int number) {
    String uuid = new UUID(0xabcdefL << 32, number / 3).toString();
    return switch (type) {
      case STRING -> List.of(uuid, uuid.toUpperCase(Locale.ROOT), "ключ " + number).get(number % 3);
      case BYTES -> "0a".repeat(number + 1);
      case DOUBLE, FLOAT, BIG_DECIMAL -> number - 3.5;
      default ->
          NewerTypes.isUuid(type) ? new UUID(-number, number).toString() : (Object) (long) number;
    };
  }

  boolean chance(int oneIn) {
    return random.nextInt(oneIn) == 0;
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
