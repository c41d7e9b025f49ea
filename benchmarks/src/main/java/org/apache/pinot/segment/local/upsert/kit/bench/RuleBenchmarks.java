package org.apache.pinot.segment.local.upsert.kit.bench;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.embedded.ConsumingSegment;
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

/** The whole indexing of an event of a key, a time and one merged column. */
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 40)
@Measurement(iterations = 10)
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and calls the set-up.
public class RuleBenchmarks {
  private static final int KEYS = 5_000;
  private static final int EVENTS = 8 * KEYS;

  @Param public RuleCase rule;
  @Param public Manager manager;

  private final GenericRow[] rows = new GenericRow[EVENTS];
  private BenchTable table;
  private ConsumingSegment consuming;
  private long firstKey;

  @Setup(Level.Trial)
  public void open() {
    table = rule.open(manager);
  }

  /** Eight events for each of a set of new keys. */
  @Setup(Level.Iteration)
  public void makeEvents() {
    consuming = table.nextConsuming(EVENTS);
    firstKey += KEYS;
    List<Object> values = IntStream.range(0, EVENTS / KEYS).mapToObj(rule::value).toList();
    for (int i = 0; i < EVENTS; i++) {
      Map<String, Object> event = Workload.LONG.update(firstKey + i % KEYS, table.nextTime());
      event.put("x", values.get(i / KEYS));
      rows[i] = consuming.transform(event).get(0);
    }
  }

  @Benchmark
  @OperationsPerInvocation(EVENTS)
  public void index() throws IOException {
    RecordBenchmarks.index(consuming, rows);
  }
}
