package org.apache.pinot.segment.local.upsert.kit.embedded;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.configuration2.ex.ConfigurationException;
import org.apache.pinot.common.response.broker.ResultTable;
import org.apache.pinot.segment.local.data.manager.SegmentDataManager;
import org.apache.pinot.segment.local.dedup.TableDedupMetadataManager;
import org.apache.pinot.segment.local.upsert.PartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.TableUpsertMetadataManager;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.index.metadata.SegmentMetadataImpl;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * One partition of an upsert or dedup table in this process, on Pinot's own segments and query
 * engine.
 *
 * <p>One thread ingests, commits and aborts. Any others may meanwhile upload, reload, drop, sweep,
 * read, and finish a {@link PendingCommit}. Nothing may run beside a restart or {@link #close}.
 */
public final class EmbeddedTable implements AutoCloseable {
  /** In a restart's order of segments: a TTL sweep by a consumer that starts early. */
  public static final String SWEEP = "sweep";

  /** In a restart's order of segments: the consumer starts here, before the rest are loaded. */
  public static final String CONSUME = "consume";

  /** Without it, what a SNAPSHOT table shows would depend on the clock. */
  static final Map<String, String> FRESH_VIEW = Map.of("upsertViewFreshnessMs", "0");

  private final TableOptions options;
  private final SegmentCatalog catalog = new SegmentCatalog();
  private final StreamConsumer consumer;
  private final Mishaps mishaps = new Mishaps(this);
  private final List<PendingCommit> pendingCommits = new CopyOnWriteArrayList<>();
  private final AtomicLong rowsRemovedByCompaction = new AtomicLong();
  private volatile EmbeddedTableDataManager server;

  private EmbeddedTable(SegmentFactory segments, TableOptions options) {
    this.options = options;
    server = new EmbeddedTableDataManager(segments, options.instanceUpsertConfig(), catalog);
    consumer = new StreamConsumer(options, this::server, this::commitConsumed);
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
   * {@link #abort} or a restart, the event is consumed again. While a segment of a PARTIAL or dedup
   * table is away, the event waits and no row is written; a later call consumes it.
   */
  public IngestResult ingest(Map<String, ?> event) {
    return consumer.ingest(event);
  }

  /** Seals the consuming segment, swaps it in, then starts the next. Returns the segment's name. */
  public String commit() {
    consumer.catchUp();
    return commitConsumed();
  }

  private String commitConsumed() {
    PendingCommit commit = new PendingCommit(consuming());
    commit.build();
    try {
      commit.finish();
    } finally {
      consumer.startNextSegment();
    }
    return commit.segmentName();
  }

  /** Starts the next segment at once, and leaves building and swapping this one to the caller. */
  public PendingCommit beginCommit() {
    consumer.catchUp();
    PendingCommit commit = new PendingCommit(consuming());
    pendingCommits.add(commit);
    server.announceCommit(consuming());
    consumer.startNextSegment();
    return commit;
  }

  /**
   * Commits as when another replica wins with only the first events: its segment is swapped in, and
   * the next segment consumes the other events again. Returns the segment's name.
   */
  public String commitFirst(int events) {
    String name = loseCommit(events);
    try {
      server.load(name);
    } finally {
      consumer.startNextSegment();
    }
    consumer.catchUp();
    return name;
  }

  String loseCommit(int events) {
    checkState(options.keepEvents(), "This table keeps no events");
    ConsumptionLog log = consumer.log();
    Objects.checkIndex(events, log.size() + 1);
    ConsumingSegment loser = consuming();
    BitSet rows = log.rowsCommittedAfter(events, loser.getSegment(), server);
    long endOffset = loser.getCurrentOffset() - (log.size() - events);
    server.publish(
        loser.getSegmentName(),
        loser.sealOnly(rows),
        loser.creationTimeMs(),
        record -> record.setEndOffset(Long.toString(endOffset)));
    rowsRemovedByCompaction.addAndGet(log.rowsAfter(events) - rows.cardinality());
    consumer.rewindTo(events);
    return loser.getSegmentName();
  }

  /** Takes the consuming segment offline uncommitted; a new one consumes its events again. */
  public void abort() {
    consumer.startOver(() -> {});
  }

  /** Replaces a finished segment with a fresh load of its files. */
  public void reload(String segment) {
    server.reload(segment);
  }

  /** Removes a finished segment. */
  public void drop(String segment) {
    server.drop(segment);
  }

  /**
   * Builds a segment from events and adds it, or replaces the finished segment of that name. Under
   * the name of a pending commit it stands for another replica's, and the consumer starts over.
   */
  public void upload(String name, List<? extends Map<String, ?>> events, long creationTimeMs) {
    Path built = server.segments().build(name, events, creationTimeMs);
    long arrival =
        server.isRealtime()
            ? Math.max(creationTimeMs, consumer.creationTimeMs() + 1)
            : creationTimeMs;
    if (pendingCommits.stream()
        .anyMatch(pending -> pending.segmentName().equals(name) && pending.lose())) {
      consumer.startOver(() -> server.upload(name, built, creationTimeMs, creationTimeMs));
    } else {
      server.upload(name, built, creationTimeMs, arrival);
    }
  }

  /**
   * Adds a segment that is built already, or replaces the finished one of its name. Its directory
   * has that name, and goes together with the directory above it.
   */
  public void upload(Path segment, long creationTimeMs) {
    server.install(segment.toFile().getName(), segment, creationTimeMs);
  }

  /** Removes the keys that are past a TTL, as the start of a consuming segment does. */
  public void sweep() {
    if (server.isDedupEnabled()) {
      server.dedupPartitionManager().removeExpiredPrimaryKeys();
    } else {
      partitionManager().removeExpiredPrimaryKeys();
    }
  }

  /** Restarts, loading the segments in the order in which they were made. */
  public void restart() {
    restart(List.of());
  }

  /** Restarts with the same table config; see {@link #restart(List, TableConfig)}. */
  public void restart(List<String> order) {
    restart(order, server.segments().tableConfig(), false, () -> {});
  }

  /**
   * Finishes pending commits, loses all memory, loads the segments and consumes the uncommitted
   * events again. If a segment fails to load, the rest is still done before its failure is thrown.
   *
   * @param order segment names, {@link #SWEEP}s and {@link #CONSUME}; what it leaves out comes last
   * @param config the table config from now on, which may name another manager. Unlike one from
   *     {@link #updateConfig}, it also holds for the uncommitted events.
   */
  public void restart(List<String> order, TableConfig config) {
    restart(order, config, false, catalog::forgetKitRecords);
  }

  void restart(List<String> order, TableConfig config, boolean isPlanned, Runnable whileDown) {
    pendingCommits.forEach(PendingCommit::finish);
    consumer.rewindTo(0);
    if (isPlanned) {
      server.stopAsPlanned();
    } else {
      server.close();
    }
    whileDown.run();
    SegmentFactory old = server.segments();
    server =
        new EmbeddedTableDataManager(
            new SegmentFactory(config, old.schema(), old.directory()),
            options.instanceUpsertConfig(),
            catalog);
    start(order);
  }

  /** Changes the config of the running table, as an update on the controller does. */
  public void updateConfig(TableConfig config) {
    server.updateConfig(config);
    server.fetchIndexLoadingConfig();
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
    return server.query(sql);
  }

  /** The keys that the manager holds, deleted ones included. */
  public long keyCount() {
    return server.getPartitionToPrimaryKeyCount().getOrDefault(0, 0L);
  }

  public long rowsRemovedByCompaction() {
    return rowsRemovedByCompaction.get();
  }

  /** The events in the consuming segment, refused ones included. */
  public int uncommittedEvents() {
    return consumer.log().size();
  }

  /** The name of the segment that consumed, consumes or will consume in this place, from 0. */
  public String segmentName(int sequenceNumber) {
    return consumer.segmentName(sequenceNumber);
  }

  /** The creation time of that segment. */
  public long creationTimeMs(int sequenceNumber) {
    return consumer.creationTimeMs(sequenceNumber);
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
    return consumer.segment();
  }

  /** Resets, lost commits, lost disks and failing loads, for tests of what survives them. */
  public Mishaps mishaps() {
    return mishaps;
  }

  public TableUpsertMetadataManager tableManager() {
    return server.tableManager();
  }

  /** Empty for an upsert table. A dedup table has neither of the two upsert managers. */
  public Optional<TableDedupMetadataManager> dedupManager() {
    return Optional.ofNullable(server.getTableDedupMetadataManager());
  }

  public PartitionUpsertMetadataManager partitionManager() {
    return server.partitionManager();
  }

  /** Shuts the table down as a server does. The directory is the caller's to remove. */
  @Override
  public void close() {
    server.close();
  }

  EmbeddedTableDataManager server() {
    return server;
  }

  StreamConsumer consumer() {
    return consumer;
  }

  private void start(List<String> order) {
    server.beforeAdding(mishaps::beforeLoad);
    List<String> steps = new ArrayList<>(order);
    Stream.concat(catalog.names().stream(), Stream.of(CONSUME))
        .filter(step -> !order.contains(step))
        .forEach(steps::add);
    server.preload(
        steps.stream().filter(step -> !step.equals(SWEEP) && !step.equals(CONSUME)).toList());
    List<IllegalStateException> failures = new ArrayList<>();
    for (String step : steps) {
      if (step.equals(SWEEP)) {
        sweep();
      } else if (!step.equals(CONSUME)) {
        try {
          server.load(step);
        } catch (IllegalStateException e) {
          failures.add(e);
        }
      } else if (server.isRealtime()) {
        consumer.start();
        consumer.catchUp();
      }
    }
    consumer.catchUp();
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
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
      finished = true;
      pendingCommits.remove(this);
      server.commit(segment, files);
    }

    private synchronized boolean lose() {
      finished = true;
      return pendingCommits.remove(this);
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
