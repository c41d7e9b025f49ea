package org.apache.pinot.segment.local.upsert.kit.bench;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.apache.pinot.segment.local.upsert.PartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.RecordInfo;
import org.apache.pinot.segment.local.upsert.kit.embedded.ConsumingSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.data.readers.PrimaryKey;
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
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The cost of one update of an existing key. Each iteration fills a new consuming segment. Events
 * are made a few at a time and untimed, so that they are in the cache as a consumer's are.
 */
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(
    iterations = RecordBenchmarks.ITERATIONS,
    batchSize = RecordBenchmarks.UPDATES / RecordBenchmarks.AT_A_TIME)
@Measurement(
    iterations = RecordBenchmarks.ITERATIONS,
    batchSize = RecordBenchmarks.UPDATES / RecordBenchmarks.AT_A_TIME)
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and calls the set-up.
public class RecordBenchmarks {
  static final int ITERATIONS = 4;
  static final int AT_A_TIME = 50;
  static final int UPDATES = 250_000;
  static final int PARTIAL_UPDATES = 50_000;

  @Param public Workload workload;
  @Param public Manager manager;

  @Param("false")
  public boolean skewed;

  /** The server's cache for values of compressed columns. */
  @Param("256MB")
  public String cache;

  private final SplittableRandom random = new SplittableRandom(1);
  private final GenericRow anyRow = new GenericRow();
  private BenchTable table;
  private ConsumingSegment consuming;
  private int nextDocId;

  @Setup(Level.Trial)
  public void load() {
    table = new BenchTable(workload, manager, Map.of("kit.valueCache.maxMemory", cache)).loaded();
    anyRow.putValues(workload.update(0, 0));
    System.gc();
  }

  @Setup(Level.Iteration)
  public void startSegment() {
    consuming = table.nextConsuming(UPDATES);
    nextDocId = 0;
  }

  @TearDown(Level.Trial)
  public void checkThatNoKeyWasNew() {
    checkState(manager == Manager.NO_UPSERT || table.keyCount() == Fixture.KEYS);
  }

  private long nextKey() {
    return Workload.pick(Fixture.KEYS, random.nextDouble(), skewed);
  }

  /** What Pinot hands to the manager. */
  @State(Scope.Benchmark)
  public static class Records {
    final RecordInfo[] all = new RecordInfo[AT_A_TIME];

    @Setup(Level.Invocation)
    public void make(RecordBenchmarks run) {
      Arrays.setAll(
          all,
          unused ->
              new RecordInfo(
                  new PrimaryKey(run.workload.key(run.nextKey())),
                  run.nextDocId++,
                  run.table.nextTime(),
                  false));
    }
  }

  /** Events that have passed Pinot's transforms. */
  @State(Scope.Benchmark)
  public static class Rows {
    final GenericRow[] all = new GenericRow[AT_A_TIME];

    @Setup(Level.Invocation)
    public void make(RecordBenchmarks run) {
      Arrays.setAll(
          all,
          unused ->
              run.consuming
                  .transform(run.workload.update(run.nextKey(), run.table.nextTime()))
                  .get(0));
    }
  }

  @Benchmark
  @OperationsPerInvocation(UPDATES)
  public void updateAndAddRecord(Records records) {
    PartitionUpsertMetadataManager partition = table.manager();
    MutableSegment segment = consuming.getSegment();
    for (RecordInfo record : records.all) {
      partition.updateRecord(anyRow, record);
      checkState(partition.addRecord(segment, record));
    }
  }

  @Benchmark
  @OperationsPerInvocation(UPDATES)
  public void indexFull(Rows rows) throws IOException {
    index(consuming, rows.all);
  }

  @Benchmark
  @Warmup(iterations = ITERATIONS, batchSize = PARTIAL_UPDATES / AT_A_TIME)
  @Measurement(iterations = ITERATIONS, batchSize = PARTIAL_UPDATES / AT_A_TIME)
  @OperationsPerInvocation(PARTIAL_UPDATES)
  public void indexPartial(Rows rows) throws IOException {
    index(consuming, rows.all);
  }

  @SuppressWarnings("NullAway") // Pinot takes null metadata.
  static void index(ConsumingSegment segment, GenericRow[] rows) throws IOException {
    for (GenericRow row : rows) {
      segment.getSegment().index(row, null);
    }
  }
}
