package org.apache.pinot.segment.local.upsert.kit.bench;

import static com.google.common.base.Preconditions.checkState;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.segment.local.upsert.kit.embedded.ConsumingSegment;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.spi.config.table.FieldConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;

/** One key with text ids, fences and a total: its events in order, and then all of them again. */
final class HistoryScenario {
  private static final int SEGMENT_ROWS = 50_000;
  private static final int EVENTS = 1_000_000;
  private static final int BATCH = 1000;

  private final BenchTable table = open();
  private ConsumingSegment consuming = table.nextConsuming(SEGMENT_ROWS);
  private long stateBytes;
  private int firstKey;

  private HistoryScenario() {}

  private static BenchTable open() {
    Schema schema = Workload.LONG.schema();
    schema.addField(new DimensionFieldSpec("x", DataType.LONG, true));
    schema.addField(new DimensionFieldSpec("event", DataType.STRING, true));
    schema.addField(new DimensionFieldSpec("gone", DataType.BOOLEAN, true));
    TableConfig config = Workload.LONG.config(Manager.KIT);
    config.getIndexingConfig().setNullHandlingEnabled(true);
    config.getIndexingConfig().setNoDictionaryColumns(List.of("x", "event"));
    BusyKeyBenchmarks.addState(schema, config, FieldConfig.CompressionCodec.PASS_THROUGH);
    return new BenchTable(
        Workload.LONG,
        schema,
        config,
        Manager.KIT,
        upsert -> {
          upsert.setMode(UpsertConfig.Mode.PARTIAL);
          upsert.setDeleteRecordColumn("gone");
          upsert.setEnableCommitTimeCompaction(true);
          upsert.setMetadataManagerConfigs(
              Map.of("merge.x", "increment", "eventId.column", "event", "stateColumn", "state"));
        });
  }

  static void run() {
    HistoryScenario run = new HistoryScenario();
    run.send(20, 10_000);
    run.sendAgain(20, 10_000);
    for (int events : new int[] {1000, 100_000, EVENTS}) {
      String label = ", " + events + " events a key";
      run.stateBytes = 0;
      Meters.report("In order, ns" + label, run.send(EVENTS / events, events));
      Meters.report("State written, bytes" + label, (double) run.stateBytes / EVENTS);
      Meters.report("Sent again, ns" + label, run.sendAgain(EVENTS / events, events));
    }
    Meters.report(
        "Index and ids in memory at the end, MB", run.table.kitStats().indexBytes() / 1e6);
  }

  private double sendAgain(int keys, int events) {
    long before = table.kitStats().outcomes(MergeOutcome.DUPLICATE);
    double nanos = send(keys, events);
    checkState(table.kitStats().outcomes(MergeOutcome.DUPLICATE) - before == (long) keys * events);
    firstKey += keys;
    return nanos;
  }

  /** Gives the nanoseconds for an event's whole row. Commits are not timed. */
  private double send(int keys, int events) {
    double nanos = 0;
    GenericRow[] rows = new GenericRow[BATCH];
    for (int key = firstKey; key < firstKey + keys; key++) {
      for (int done = 0; done < events; done += BATCH) {
        for (int i = 0; i < BATCH; i++) {
          Map<String, Object> event =
              Workload.LONG.update(key, Fixture.START_TIME + 100L * (done + i));
          event.put("x", 1L + i);
          event.put("event", key + "-" + (done + i));
          rows[i] = consuming.transform(event).get(0);
        }
        nanos += Meters.nanosOf(() -> Failable.run(() -> RecordBenchmarks.index(consuming, rows)));
        stateBytes +=
            Arrays.stream(rows).mapToInt(row -> ((byte[]) row.getValue("state")).length).sum();
        commitIfFull();
      }
    }
    return nanos / keys / events;
  }

  private void commitIfFull() {
    if (consuming.getSegment().getNumDocsIndexed() == SEGMENT_ROWS) {
      table.replace(consuming, table.seal(consuming));
      consuming.destroy();
      consuming = table.nextConsuming(SEGMENT_ROWS);
    }
  }
}
