package org.apache.pinot.segment.local.upsert.kit.bench;

import it.unimi.dsi.fastutil.HashCommon;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.OffHeapTableUpsertMetadataManager;
import org.apache.pinot.spi.config.table.HashFunction;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;

/** A table's shape, and its keys and rows as functions of a number. */
public enum Workload {
  LONG("LONG"),
  UUID_TEXT("UUID text"),
  HASHED("UUID text, MURMUR3"),
  TEXT("24-byte text"),
  TEXT_100("100-byte text"),
  LONG_TEXT("200-byte text"),
  LONG_SUPERSEDED("LONG, nine rows of ten superseded"),
  UUID_SUPERSEDED("UUID text, nine rows of ten superseded"),
  COMPOSITE("LONG and short text"),
  PARTIAL("2 of 20 columns set, dictionary-encoded"),
  PARTIAL_RAW("2 of 20 columns set, 6 raw and compressed");

  private static final int PAYLOAD_COLUMNS = 18;
  private static final int RAW_COLUMNS = 6;
  private static final List<DataType> PAYLOAD_TYPES =
      List.of(DataType.STRING, DataType.LONG, DataType.DOUBLE, DataType.INT);

  final String label;

  Workload(String label) {
    this.label = label;
  }

  boolean isPartial() {
    return this == PARTIAL || this == PARTIAL_RAW;
  }

  /** The key for a position from 0 to 1. With skew, half of the positions give 0.1% of the keys. */
  static long pick(long keys, double position, boolean skewed) {
    return (long) (keys * (skewed ? Math.pow(position, 10) : position));
  }

  /** The number of the key that a row of the fixture has. */
  long keyOfRow(long row) {
    boolean repeats = this == LONG_SUPERSEDED || this == UUID_SUPERSEDED;
    return repeats ? Math.floorMod(HashCommon.murmurHash3(row), Fixture.KEYS / 10) : row;
  }

  /** Keys look random, and no two numbers give the same. */
  Object[] key(long number) {
    long mixed = HashCommon.murmurHash3(number + 1);
    return switch (this) {
      case LONG, LONG_SUPERSEDED -> new Object[] {mixed};
      case TEXT -> new Object[] {"account-" + HexFormat.of().toHexDigits(mixed)};
      case TEXT_100 -> new Object[] {"/".repeat(84) + HexFormat.of().toHexDigits(mixed)};
      case LONG_TEXT -> new Object[] {"/".repeat(184) + HexFormat.of().toHexDigits(mixed)};
      case COMPOSITE -> new Object[] {mixed, "tenant" + number % 100};
      default -> new Object[] {new UUID(mixed, HashCommon.murmurHash3(mixed)).toString()};
    };
  }

  /** A row with every column set. */
  Map<String, Object> wholeRow(long number, long time) {
    Map<String, Object> row = keyAndTime(number, time);
    for (int column = 0; column < payloadColumns(); column++) {
      row.put("c" + column, payload(column, number));
    }
    return row;
  }

  /** An event; that of a PARTIAL table sets two columns besides its key and time. */
  Map<String, Object> update(long number, long time) {
    Map<String, Object> row = keyAndTime(number, time);
    if (isPartial()) {
      row.put("c8", payload(8, time));
      row.put("c9", payload(9, time));
    }
    return row;
  }

  private Map<String, Object> keyAndTime(long number, long time) {
    Object[] key = key(number);
    Map<String, Object> row = new HashMap<>(Map.of("id", key[0], "ts", time));
    if (key.length > 1) {
      row.put("tenant", key[1]);
    }
    return row;
  }

  private static Object payload(int column, long number) {
    int value = (int) (HashCommon.murmurHash3(number * PAYLOAD_COLUMNS + column) >>> 1 & 1023);
    DataType type = PAYLOAD_TYPES.get(column % PAYLOAD_TYPES.size());
    return type == DataType.STRING ? "value-" + value : type.convert(Integer.toString(value));
  }

  private int payloadColumns() {
    return isPartial() ? PAYLOAD_COLUMNS : 0;
  }

  Schema schema() {
    Schema.SchemaBuilder schema =
        new Schema.SchemaBuilder()
            .setSchemaName("bench")
            .addSingleValueDimension(
                "id", key(0)[0] instanceof Long ? DataType.LONG : DataType.STRING)
            .addDateTime("ts", DataType.LONG, "1:MILLISECONDS:EPOCH", "1:MILLISECONDS")
            .setPrimaryKeyColumns(this == COMPOSITE ? List.of("id", "tenant") : List.of("id"));
    if (this == COMPOSITE) {
      schema.addSingleValueDimension("tenant", DataType.STRING);
    }
    for (int column = 0; column < payloadColumns(); column++) {
      schema.addSingleValueDimension(
          "c" + column, PAYLOAD_TYPES.get(column % PAYLOAD_TYPES.size()));
    }
    return schema.build();
  }

  TableConfig config(Manager manager) {
    UpsertConfig upsert =
        new UpsertConfig(isPartial() ? UpsertConfig.Mode.PARTIAL : UpsertConfig.Mode.FULL);
    upsert.setHashFunction(this == HASHED ? HashFunction.MURMUR3 : HashFunction.NONE);
    if (manager == Manager.STOCK_SYNC) {
      upsert.setConsistencyMode(UpsertConfig.ConsistencyMode.SYNC);
    }
    if (manager == Manager.COMPACT) {
      upsert.setMetadataManagerConfigs(Map.of("index.layout", "compact"));
    }
    if (manager == Manager.KIT || manager == Manager.COMPACT) {
      upsert.setMetadataManagerClass(OffHeapTableUpsertMetadataManager.class.getName());
    }
    return new TableConfigBuilder(TableType.REALTIME)
        .setTableName("bench")
        .setTimeColumnName("ts")
        .setNullHandlingEnabled(isPartial())
        .setNoDictionaryColumns(
            IntStream.range(0, this == PARTIAL_RAW ? RAW_COLUMNS : 0)
                .mapToObj(column -> "c" + column)
                .toList())
        .setBloomFilterColumns(manager == Manager.STOCK_BLOOM ? List.of("id") : List.of())
        .setUpsertConfig(upsert)
        .build();
  }
}
