package org.apache.pinot.segment.local.upsert.kit.embedded;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.commons.configuration2.ex.ConfigurationException;
import org.apache.pinot.common.response.broker.ResultTable;
import org.apache.pinot.segment.local.data.manager.SegmentDataManager;
import org.apache.pinot.segment.local.upsert.PartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.TableUpsertMetadataManager;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.index.metadata.SegmentMetadataImpl;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.stream.StreamConfig;
import org.apache.pinot.spi.utils.IngestionConfigUtils;
import org.jspecify.annotations.Nullable;

/**
 * One partition of an upsert table in this process, on Pinot's own segments and query engine.
 *
 * <p>One thread ingests, commits and aborts. Any others may meanwhile upload, reload, drop, sweep,
 * read, and finish a {@link PendingCommit}. Nothing may run beside a restart or {@link #close}.
 */
public final class EmbeddedTable implements AutoCloseable {
  /** In a restart's order of segments: a TTL sweep by a consumer that starts early. */
  public static final String SWEEP = "sweep";

  /** Without it, what a SNAPSHOT table shows would depend on the clock. */
  static final Map<String, String> FRESH_VIEW = Map.of("upsertViewFreshnessMs", "0");

  private static final int SMALL_CAPACITY = 128;
  private static final int LARGEST_CAPACITY = 100_000;

  private final TableOptions options;
  private final SegmentCatalog catalog = new SegmentCatalog();
  private final Deque<Map<String, ?>> unconsumed = new ArrayDeque<>();
  private final List<PendingCommit> pendingCommits = new CopyOnWriteArrayList<>();
  private final AtomicLong rowsRemovedByCompaction = new AtomicLong();
  private volatile EmbeddedTableDataManager server;
  private @Nullable ConsumingSegment consuming;
  private ConsumptionLog log = new ConsumptionLog();
  private boolean consumerStopped;
  private int flushRows;
  private int sequence;

  private EmbeddedTable(SegmentFactory segments, TableOptions options) {
    this.options = options;
    server = new EmbeddedTableDataManager(segments, options.instanceUpsertConfig(), catalog);
  }

  /** Opens an empty table that keeps its segments in the directory, with the default options. */
  public static EmbeddedTable open(TableConfig config, Schema schema, Path directory) {
    return open(config, schema, directory, TableOptions.defaults());
  }

  /** Opens an empty table that keeps its segments in the directory. */
  public static EmbeddedTable open(
      TableConfig config, Schema schema, Path directory, TableOptions options) {
    EmbeddedTable table = new EmbeddedTable(new SegmentFactory(config, schema, directory), options);
    try {
      table.start(List.of());
    } catch (RuntimeException e) {
      table.close();
      throw e;
    }
    return table;
  }

  /**
   * Consumes an event. An {@link Error} propagates and stops the consumer, as on a server; after
   * {@link #abort} or a restart, the event is consumed again.
   */
  public IngestResult ingest(Map<String, ?> event) {
    checkState(!consumerStopped, "An error stopped the consumer; abort or restart first");
    checkState(consuming != null, "An OFFLINE table consumes nothing; upload segments");
    unconsumed.add(event);
    return consumeNext();
  }

  /** Seals the consuming segment, swaps it in, then starts the next. Returns the segment's name. */
  public String commit() {
    PendingCommit commit = new PendingCommit(consuming());
    commit.finish();
    startNextSegment();
    return commit.segmentName();
  }

  /** Starts the next segment at once, and leaves building and swapping this one to the caller. */
  public PendingCommit beginCommit() {
    PendingCommit commit = new PendingCommit(consuming());
    pendingCommits.add(commit);
    startNextSegment();
    return commit;
  }

  /**
   * Commits as when another replica wins with only the first events: its segment is swapped in, and
   * the next segment consumes the other events again. Returns the segment's name.
   */
  public String commitFirst(int events) {
    checkState(options.keepEvents(), "This table keeps no events");
    Objects.checkIndex(events, log.size() + 1);
    ConsumingSegment loser = consuming();
    BitSet rows = log.rowsCommittedAfter(events, loser.getSegment(), tableManager().getContext());
    server.install(loser.getSegmentName(), loser.sealOnly(rows), loser.creationTimeMs());
    rowsRemovedByCompaction.addAndGet(log.rowsAfter(events) - rows.cardinality());
    rewindTo(events);
    startNextSegment();
    catchUp();
    return loser.getSegmentName();
  }

  /** Takes the consuming segment offline uncommitted; a new one consumes its events again. */
  public void abort() {
    rewindTo(0);
    server.offloadSegment(consuming().getSegmentName());
    startConsuming();
    catchUp();
  }

  /** Replaces a finished segment with a fresh load of its files. */
  public void reload(String segment) {
    server.reload(segment);
  }

  /** Removes a finished segment. */
  public void drop(String segment) {
    server.drop(segment);
  }

  /** Builds a segment from events and adds it, or replaces the finished segment of that name. */
  public void upload(String name, List<? extends Map<String, ?>> events, long creationTimeMs) {
    server.install(name, server.segments().build(name, events, creationTimeMs), creationTimeMs);
  }

  /** Removes the keys that are past a TTL, as the start of a consuming segment does. */
  public void sweep() {
    partitionManager().removeExpiredPrimaryKeys();
  }

  /** Restarts, loading the segments in the order in which they were made. */
  public void restart() {
    restart(List.of());
  }

  /** Restarts with the same table config; see {@link #restart(List, TableConfig)}. */
  public void restart(List<String> order) {
    restart(order, server.segments().tableConfig());
  }

  /**
   * Finishes pending commits, loses all memory, loads the segments and consumes the uncommitted
   * events again.
   *
   * @param order segment names and {@link #SWEEP}s; the segments that it leaves out load last
   * @param config the table config from now on, which may name another manager
   */
  public void restart(List<String> order, TableConfig config) {
    pendingCommits.forEach(PendingCommit::finish);
    rewindTo(0);
    server.close();
    SegmentFactory old = server.segments();
    server =
        new EmbeddedTableDataManager(
            new SegmentFactory(config, old.schema(), old.directory()),
            options.instanceUpsertConfig(),
            catalog);
    start(order);
  }

  /** Sets the schema for later consuming segments, loads and reloads. */
  public void updateSchema(Schema schema) {
    server.updateSchema(schema);
  }

  /**
   * The rows that a query sees, oldest segment first. A NULL column is absent; BOOLEAN is a
   * Boolean, TIMESTAMP a Long, BYTES a hexadecimal String, and a multi-value column a List.
   */
  public List<Map<String, Object>> rows() {
    return rows(FRESH_VIEW);
  }

  /** As {@link #rows()}, under query options such as {@code skipUpsert}. */
  public List<Map<String, Object>> rows(Map<String, String> queryOptions) {
    List<Map<String, Object>> rows = new ArrayList<>();
    RowReader.forEachVisible(server, queryOptions, rows::add);
    return rows;
  }

  /** As {@link #rows()}, without holding them all. */
  public void forEachRow(Consumer<Map<String, Object>> action) {
    RowReader.forEachVisible(server, FRESH_VIEW, action);
  }

  /** Scans for the valid rows, tombstones included, that have these values in their columns. */
  public List<Map<String, Object>> validRowsWith(Map<String, Object> values) {
    return RowReader.findValid(server, values);
  }

  /** Answers SQL with Pinot's single-stage engine. A query that fails throws its error. */
  public ResultTable query(String sql) {
    return QueryRunner.run(server, sql);
  }

  /** The keys that the manager holds, deleted ones included. */
  public long keyCount() {
    return tableManager().getPartitionToPrimaryKeyCount().getOrDefault(0, 0L);
  }

  public long rowsRemovedByCompaction() {
    return rowsRemovedByCompaction.get();
  }

  /** The events in the consuming segment, refused ones included. */
  public int uncommittedEvents() {
    return log.size();
  }

  /** The name of the segment that consumed, consumes or will consume in this place, from 0. */
  public String segmentName(int sequenceNumber) {
    return server.segments().consumingName(sequenceNumber, creationTimeMs(sequenceNumber));
  }

  /** The creation time of that segment. */
  public long creationTimeMs(int sequenceNumber) {
    return options.startTimeMs() + Duration.ofMinutes(sequenceNumber).toMillis();
  }

  /** A name by Pinot's convention for segments uploaded to a REALTIME table. */
  public String uploadedName(String suffix) {
    return server.segments().uploadedName(suffix, options.startTimeMs());
  }

  /** The names of the committed and uploaded segments, in the order in which they were made. */
  public List<String> finishedSegments() {
    return catalog.names();
  }

  /** All live segments, oldest first. One that is replaced or dropped must not be read again. */
  public List<IndexSegment> segments() {
    List<SegmentDataManager> held = server.acquireAllSegments();
    try {
      return RowReader.segmentsOf(held);
    } finally {
      held.forEach(server::releaseSegment);
    }
  }

  public ConsumingSegment consuming() {
    return requireNonNull(consuming, "An OFFLINE table has no consuming segment");
  }

  public TableUpsertMetadataManager tableManager() {
    return server.tableManager();
  }

  public PartitionUpsertMetadataManager partitionManager() {
    return server.partitionManager();
  }

  /** Shuts the table down as a server does. The directory is the caller's to remove. */
  @Override
  public void close() {
    server.close();
  }

  private void start(List<String> order) {
    TableConfig config = server.segments().tableConfig();
    boolean realtime = config.getTableType() == TableType.REALTIME;
    List<String> steps = new ArrayList<>(order);
    catalog.names().stream().filter(name -> !order.contains(name)).forEach(steps::add);
    if (realtime) {
      server.preload(steps.stream().filter(step -> !step.equals(SWEEP)).toList());
    }
    for (String step : steps) {
      if (step.equals(SWEEP)) {
        sweep();
      } else if (!server.hasSegment(step)) {
        server.load(step);
      }
    }
    if (realtime) {
      flushRows = options.autoCommit() ? flushRows(config) : Integer.MAX_VALUE;
      startConsuming();
      catchUp();
    }
  }

  /** A table that flushes by size has no fixed count; a controller starts it at the last figure. */
  private static int flushRows(TableConfig config) {
    StreamConfig stream =
        new StreamConfig(
            config.getTableName(), IngestionConfigUtils.getFirstStreamConfigMap(config));
    return IntStream.of(stream.getFlushThresholdRows(), stream.getFlushThresholdSegmentRows())
        .filter(rows -> rows > 0)
        .findFirst()
        .orElse(stream.getFlushAutotuneInitialRows());
  }

  private void startNextSegment() {
    sequence++;
    startConsuming();
  }

  private void startConsuming() {
    PartitionUpsertMetadataManager manager = partitionManager();
    int capacity = options.autoCommit() ? Math.min(flushRows, LARGEST_CAPACITY) : SMALL_CAPACITY;
    consuming =
        server
            .segments()
            .consuming(segmentName(sequence), creationTimeMs(sequence), capacity, manager);
    log = new ConsumptionLog();
    consumerStopped = false;
    server.addConsuming(consuming);
    if (manager.getContext().getMetadataTTL() > 0) {
      manager.takeSnapshot();
      manager.removeExpiredPrimaryKeys();
    } else {
      manager.removeExpiredPrimaryKeys();
      manager.takeSnapshot();
    }
  }

  private void rewindTo(int event) {
    checkState(options.keepEvents(), "This table keeps no events");
    Lists.reverse(log.eventsFrom(event)).forEach(unconsumed::addFirst);
    log = new ConsumptionLog();
  }

  private void catchUp() {
    while (!unconsumed.isEmpty()) {
      consumeNext();
    }
  }

  private IngestResult consumeNext() {
    ConsumingSegment segment = consuming();
    consumerStopped = true;
    IngestResult result = segment.ingest(unconsumed.element());
    consumerStopped = false;
    Map<String, ?> event = unconsumed.remove();
    if (options.keepEvents()) {
      log.add(event, result, segment.getSegment());
    }
    if (segment.getSegment().getNumDocsIndexed() >= flushRows) {
      commit();
    }
    return result;
  }

  /** A segment that has stopped consuming and is not yet replaced by its immutable form. */
  public final class PendingCommit {
    private final ConsumingSegment segment;
    private @Nullable Path built;
    private boolean finished;

    private PendingCommit(ConsumingSegment segment) {
      this.segment = segment;
    }

    public String segmentName() {
      return segment.getSegmentName();
    }

    /** Builds the segment, once. Compaction keeps the rows that are valid now. */
    public synchronized void build() {
      if (built == null) {
        built = segment.seal();
      }
    }

    /** Builds the segment if need be, and swaps it in, once. */
    public synchronized void finish() {
      if (finished) {
        return;
      }
      build();
      Path files = requireNonNull(built);
      rowsRemovedByCompaction.addAndGet(segment.getSegment().getNumDocsIndexed() - rowsIn(files));
      server.install(segmentName(), files, segment.creationTimeMs());
      finished = true;
      pendingCommits.remove(this);
    }

    private static int rowsIn(Path files) {
      try {
        return new SegmentMetadataImpl(files.toFile()).getTotalDocs();
      } catch (IOException | ConfigurationException e) {
        throw new IllegalStateException("Cannot read the segment in " + files, e);
      }
    }
  }
}
