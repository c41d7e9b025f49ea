package org.apache.pinot.segment.local.upsert.kit.bench;

import static com.google.common.base.Preconditions.checkState;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.segment.local.upsert.kit.embedded.ConsumingSegment;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTableDataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.SegmentFactory;
import org.apache.pinot.spi.data.readers.GenericRow;

/** The same keys in few or many segments, behind Pinot's query engine. */
final class QueriedTable implements AutoCloseable {
  static final int KEYS = 2_000_000;

  private static final Workload WORKLOAD = Workload.UUID_TEXT;

  final Manager manager;

  private final SegmentFactory factory;
  private final EmbeddedTableDataManager server;
  private final SplittableRandom random = new SplittableRandom(1);
  private long clock = Fixture.START_TIME + KEYS;
  private int sequence;

  QueriedTable(Manager manager, int segments) {
    BenchTable.useARealRegistry();
    this.manager = manager;
    sequence = segments;
    String name = "queries-" + segments + (manager == Manager.STOCK_BLOOM ? "-bloom" : "");
    factory =
        new SegmentFactory(WORKLOAD.config(manager), WORKLOAD.schema(), Fixture.DATA.resolve(name));
    server = new EmbeddedTableDataManager(factory);
    for (String segment : Fixture.segmentsOf(WORKLOAD, factory, segments, KEYS / segments)) {
      server.addSegment(factory.load(segment), null);
    }
  }

  long count() {
    return (Long) server.query("SELECT COUNT(*) FROM bench").getRows().get(0)[0];
  }

  void lookUp(int keys) {
    String literals =
        random
            .ints(0, KEYS)
            .distinct()
            .limit(keys)
            .mapToObj(key -> "'" + WORKLOAD.key(key)[0] + "'")
            .collect(Collectors.joining(", "));
    expectRows(keys == 1 ? "id = " + literals : "id IN (" + literals + ")", keys);
  }

  void pruneEverySegment() {
    expectRows("ts < 0", 0);
  }

  private void expectRows(String filter, int rows) {
    checkState(server.query("SELECT id, ts FROM bench WHERE " + filter).getRows().size() == rows);
  }

  /**
   * Starts a consuming segment on this thread, and gives what fills it with updates of random keys.
   */
  Runnable nextUpdates(int events) {
    ConsumingSegment consuming =
        factory.consuming(
            factory.consumingName(sequence++, Fixture.START_TIME),
            Fixture.START_TIME,
            events,
            server.partitionManager());
    server.addConsuming(consuming);
    // As Pinot does for a consumer.
    Thread.currentThread().setName(consuming.getSegmentName());
    List<GenericRow> rows =
        random
            .ints(events, 0, KEYS)
            .mapToObj(key -> consuming.transform(WORKLOAD.update(key, clock++)).get(0))
            .toList();
    return () -> Failable.stream(rows).forEach(row -> consuming.getSegment().index(row, null));
  }

  @Override
  public void close() {
    server.close();
  }
}
