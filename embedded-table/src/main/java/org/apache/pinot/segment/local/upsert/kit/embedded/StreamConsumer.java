package org.apache.pinot.segment.local.upsert.kit.embedded;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.PartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.pinot.OffHeapPartitionDedupMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.pinot.OffHeapPartitionUpsertMetadataManager;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.stream.StreamConfig;
import org.apache.pinot.spi.utils.IngestionConfigUtils;
import org.jspecify.annotations.Nullable;

/** The stream of one partition, and the consuming segment that reads it. For one thread. */
final class StreamConsumer {
  private static final int SMALL_CAPACITY = 128;
  private static final int LARGEST_CAPACITY = 100_000;
  private static final IngestResult WAITING = new IngestResult(0, null);

  private final TableOptions options;
  private final Supplier<EmbeddedTableDataManager> server;
  private final Runnable commit;
  private final Deque<Map<String, ?>> unconsumed = new ArrayDeque<>();
  private @Nullable ConsumingSegment segment;
  private ConsumptionLog log = new ConsumptionLog();
  private boolean stopped;
  private int flushRows;

  /** That of the first unconsumed event. */
  private long offset;

  // Atomic only so that an upload on another thread can read it.
  private final AtomicInteger sequence = new AtomicInteger();

  /** Runs {@code commit} whenever a segment is full. */
  StreamConsumer(TableOptions options, Supplier<EmbeddedTableDataManager> server, Runnable commit) {
    this.options = options;
    this.server = server;
    this.commit = commit;
  }

  ConsumingSegment segment() {
    return requireNonNull(segment, "An OFFLINE table has no consuming segment");
  }

  ConsumptionLog log() {
    return log;
  }

  int waitingEvents() {
    return unconsumed.size();
  }

  long creationTimeMs() {
    return creationTimeMs(sequence.get());
  }

  long creationTimeMs(int sequenceNumber) {
    return options.startTimeMs() + Duration.ofMinutes(sequenceNumber).toMillis();
  }

  String segmentName(int sequenceNumber) {
    return server.get().segments().consumingName(sequenceNumber, creationTimeMs(sequenceNumber));
  }

  IngestResult ingest(Map<String, ?> event) {
    checkState(!stopped, "An error stopped the consumer; abort or restart first");
    checkState(segment != null, "An OFFLINE table consumes nothing; upload segments");
    unconsumed.add(event);
    return catchUp();
  }

  void startNextSegment() {
    sequence.incrementAndGet();
    start();
  }

  /** Starts the current segment, with the snapshot and the sweep that Pinot's consumer takes. */
  void start() {
    SegmentFactory segments = server.get().segments();
    flushRows = options.autoCommit() ? flushRows(segments.tableConfig()) : Integer.MAX_VALUE;
    int capacity = options.autoCommit() ? Math.min(flushRows, LARGEST_CAPACITY) : SMALL_CAPACITY;
    String name = segmentName(sequence.get());
    segment =
        server.get().isDedupEnabled()
            ? segments.deduplicating(
                name, creationTimeMs(), capacity, server.get().dedupPartitionManager())
            : segments.consuming(name, creationTimeMs(), capacity, server.get().partitionManager());
    segment.seek(offset);
    log = new ConsumptionLog();
    stopped = false;
    server.get().addConsuming(segment);
    if (server.get().isDedupEnabled()) {
      server.get().dedupPartitionManager().removeExpiredPrimaryKeys();
      return;
    }
    PartitionUpsertMetadataManager manager = server.get().partitionManager();
    if (manager instanceof OffHeapPartitionUpsertMetadataManager kit) {
      kit.partition().eventsOf(name).ifPresent(segment::joinTo);
    }
    if (manager.getContext().getMetadataTTL() > 0) {
      manager.takeSnapshot();
      manager.removeExpiredPrimaryKeys();
    } else {
      manager.removeExpiredPrimaryKeys();
      manager.takeSnapshot();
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

  /** Puts the segment's events from this one on back into the stream. */
  void rewindTo(int event) {
    checkState(options.keepEvents(), "This table keeps no events");
    offset -= log.size() - event;
    Lists.reverse(log.eventsFrom(event)).forEach(unconsumed::addFirst);
    log = new ConsumptionLog();
  }

  /** Takes the segment offline, does something meanwhile, and consumes its events again. */
  void startOver(Runnable meanwhile) {
    rewindTo(0);
    server.get().offloadSegment(segment().getSegmentName());
    try {
      meanwhile.run();
    } finally {
      start();
    }
    catchUp();
  }

  /** Consumes until no event is left or one must wait, and says what became of the last. */
  IngestResult catchUp() {
    IngestResult result = WAITING;
    while (!stopped && !unconsumed.isEmpty()) {
      Optional<IngestResult> consumed =
          tryNext().or(() -> server.get().whileNoSegmentChanges(this::tryNext));
      if (consumed.isEmpty()) {
        return WAITING;
      }
      result = consumed.get();
      if (segment().getSegment().getNumDocsIndexed() >= flushRows) {
        commit.run();
      }
    }
    return result;
  }

  /**
   * A server's consumer would block; here the thread that must bring the segment may be this one.
   */
  private Optional<IngestResult> tryNext() {
    ConsumingSegment target = segment();
    if (mustWait(target.getSegment())) {
      return Optional.empty();
    }
    stopped = true;
    IngestResult result = target.ingest(unconsumed.element());
    stopped = false;
    Map<String, ?> event = unconsumed.remove();
    target.seek(++offset);
    if (options.keepEvents()) {
      log.add(event, result, target.getSegment());
    }
    return Optional.of(result);
  }

  private boolean mustWait(MutableSegment target) {
    if (server.get().isDedupEnabled()) {
      return server.get().dedupPartitionManager()
              instanceof OffHeapPartitionDedupMetadataManager kit
          && kit.partition().eventsOf(target).intake.wouldWait();
    }
    return server.get().partitionManager() instanceof OffHeapPartitionUpsertMetadataManager kit
        && kit.partition().wouldWait(target);
  }
}
