package org.apache.pinot.segment.local.upsert.kit.bench;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.upsert.kit.embedded.ConsumingSegment;
import org.apache.pinot.spi.config.table.FieldConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The whole indexing of a partial event with an increment, for a key that has had more events than
 * its row keeps ids.
 */
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 120)
@Measurement(iterations = 30)
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and calls the set-up.
public class BusyKeyBenchmarks {
  private static final int KEYS = 2_000;

  /** How the table recognises repeats. */
  public enum Ids {
    NONE("No ids", DataType.LONG),
    NUMBERED("Numbered ids in the state column", DataType.LONG),
    TEXT("Text ids in the state column", DataType.STRING),
    TEXT_LZ4("The same, compressed with LZ4", DataType.STRING);

    final String label;
    private final DataType type;

    Ids(String label, DataType type) {
      this.label = label;
      this.type = type;
    }
  }

  @Param public Ids ids;

  /** Whether each event finds its key's row in a committed segment. */
  @Param({"false", "true"})
  public boolean committed;

  private final GenericRow[] rows = new GenericRow[KEYS];
  private BenchTable table;
  private ConsumingSegment consuming;
  private long round;

  @Setup(Level.Trial)
  public void open() {
    Schema schema = Workload.PARTIAL.schema();
    schema.addField(new DimensionFieldSpec("x", DataType.LONG, true));
    schema.addField(new DimensionFieldSpec("event", ids.type, true));
    TableConfig config = Workload.PARTIAL.config(Manager.KIT);
    config.getIndexingConfig().setNoDictionaryColumns(List.of("x", "event"));
    Map<String, String> settings = new HashMap<>(Map.of("merge.x", "increment"));
    if (ids != Ids.NONE) {
      addState(
          schema,
          config,
          ids == Ids.TEXT_LZ4
              ? FieldConfig.CompressionCodec.LZ4
              : FieldConfig.CompressionCodec.PASS_THROUGH);
      settings.putAll(Map.of("eventId.column", "event", "stateColumn", "state"));
    }
    table =
        new BenchTable(
            Workload.PARTIAL,
            schema,
            config,
            Manager.KIT,
            upsert -> upsert.setMetadataManagerConfigs(settings));
  }

  static void addState(Schema schema, TableConfig config, FieldConfig.CompressionCodec codec) {
    schema.addField(new DimensionFieldSpec("state", DataType.BYTES, true));
    config.setFieldConfigList(
        List.of(
            new FieldConfig.Builder("state")
                .withEncodingType(FieldConfig.EncodingType.RAW)
                .withCompressionCodec(codec)
                .build()));
  }

  /** One event for each key, in an order of their own. */
  @Setup(Level.Iteration)
  public void makeEvents() {
    if (committed && round > 0) {
      table.replace(consuming, table.seal(consuming));
    }
    consuming = table.nextConsuming(KEYS);
    round++;
    for (int key = 0; key < KEYS; key++) {
      Map<String, Object> event =
          round == 1
              ? Workload.PARTIAL.wholeRow(key, table.nextTime())
              : Workload.PARTIAL.update(key, table.nextTime());
      event.put("x", 1L);
      event.put(
          "event",
          ids.type == DataType.LONG ? round : Workload.UUID_TEXT.key(round * KEYS + key)[0]);
      rows[key] = consuming.transform(event).get(0);
    }
    ArrayUtils.shuffle(rows, new Random(round));
  }

  @Benchmark
  @OperationsPerInvocation(KEYS)
  public void index() throws IOException {
    RecordBenchmarks.index(consuming, rows);
  }
}
