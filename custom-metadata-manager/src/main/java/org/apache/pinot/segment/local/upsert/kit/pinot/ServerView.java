package org.apache.pinot.segment.local.upsert.kit.pinot;

import com.google.common.primitives.Longs;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.apache.commons.lang3.function.Failable;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.helix.zookeeper.datamodel.ZNRecord;
import org.apache.pinot.common.metadata.ZKMetadataProvider;
import org.apache.pinot.common.metadata.segment.SegmentZKMetadata;
import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.common.utils.config.TierConfigUtils;
import org.apache.pinot.segment.local.data.manager.SegmentDataManager;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.indexsegment.immutable.EmptyIndexSegment;
import org.apache.pinot.segment.local.upsert.kit.partition.PinotServer;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.config.table.TierConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.utils.CommonConstants.Segment.Realtime.Status;
import org.jspecify.annotations.Nullable;

/** Answers a partition's questions from Pinot's table data manager and ZooKeeper. */
final class ServerView implements PinotServer {
  private final TableDataManager server;
  private final TableAssignment assignment;
  private final int partition;

  ServerView(TableDataManager server, TableAssignment assignment, int partition) {
    this.server = server;
    this.assignment = assignment;
    this.partition = partition;
  }

  @Override
  public Map<String, Boolean> finishedSegments() {
    return assignment.finishedSegments(partition);
  }

  /** A dedup table registers a segment after loading it, and none that is in an ignored tier. */
  @Override
  public boolean isPassedOver(String name) {
    return ask(
        name,
        false,
        manager -> !server.isUpsertEnabled() || manager.getSegment() instanceof EmptyIndexSegment);
  }

  @Override
  public boolean isAssignedElsewhere(String name) {
    return assignment.isElsewhere(name);
  }

  /** A rebalance moves a segment without recording its tier, so the tiers' selectors are asked. */
  @Override
  public boolean belongsToTier(String name) {
    List<TierConfig> tiers = server.getCachedTableConfigAndSchema().getLeft().getTierConfigsList();
    SegmentZKMetadata metadata = metadataOf(name);
    return metadata != null
        && (metadata.getTier() != null
            || (tiers != null
                && TierConfigUtils.getSortedTiers(tiers).stream()
                    .anyMatch(
                        tier ->
                            tier.getSegmentSelector()
                                .selectSegment(server.getTableName(), metadata))));
  }

  @Override
  public boolean serves(String name) {
    return server.hasSegment(name);
  }

  @Override
  public String name() {
    return server.getInstanceId();
  }

  @Override
  public int partition() {
    return partition;
  }

  @Override
  public Schema schema() {
    return server.getCachedTableConfigAndSchema().getRight();
  }

  /** No interface of Pinot's has this method, which the manager of any consuming segment has. */
  @Override
  public String currentOffsetOf(String name) {
    return ask(
        name,
        "",
        manager ->
            manager.getSegment() instanceof MutableSegment
                ? Failable.get(() -> MethodUtils.invokeMethod(manager, "getCurrentOffset"))
                    .toString()
                : "");
  }

  @Override
  public String endOffsetOf(String name) {
    SegmentZKMetadata metadata = metadataOf(name);
    return metadata == null ? "" : Objects.toString(metadata.getEndOffset(), "");
  }

  /** Whether the segment is known to have come from the stream. */
  boolean wasConsumed(String name) {
    try {
      return LLCSegmentName.of(name) != null && !endOffsetOf(name).isEmpty();
    } catch (RuntimeException unreachable) {
      return false;
    }
  }

  @Override
  public long creationTimeOf(String name) {
    SegmentZKMetadata metadata = metadataOf(name);
    return metadata == null ? 0 : metadata.getCreationTime();
  }

  @Override
  public long lastChangeOf(String name) {
    ZNRecord record =
        ZKMetadataProvider.getZnRecord(
            server.getHelixManager().getHelixPropertyStore(),
            ZKMetadataProvider.constructPropertyStorePathForSegment(server.getTableName(), name));
    return record == null || record.getModifiedTime() <= 0
        ? System.currentTimeMillis()
        : record.getModifiedTime();
  }

  @Override
  public boolean isCommittedAsItIs(String name) {
    String end = endOffsetOf(name);
    return !end.isEmpty() && end.equals(currentOffsetOf(name));
  }

  @Override
  public boolean isCommitted(String name) {
    SegmentZKMetadata metadata = metadataOf(name);
    return metadata != null && metadata.getStatus() != Status.IN_PROGRESS;
  }

  @Override
  public long arrivalTimeOf(String name) {
    SegmentZKMetadata metadata = metadataOf(name);
    return metadata == null
        ? 0
        : Longs.max(metadata.getCreationTime(), metadata.getPushTime(), metadata.getRefreshTime());
  }

  @Override
  public Lock lockOf(String name) {
    return server.getSegmentLock(name);
  }

  @Override
  public boolean isChanging(String name) {
    return ((ReentrantLock) lockOf(name)).isHeldByCurrentThread();
  }

  /** A consumer's thread has its segment's name, and a thread that catches up has its lock. */
  @Override
  public boolean isConsumerOf(String name) {
    return name.equals(Thread.currentThread().getName()) || isChanging(name);
  }

  @Override
  public Error stopConsuming(String name, Error fault) {
    if (isChanging(name)) {
      throw new CatchUpAbort(fault);
    }
    return fault;
  }

  private @Nullable SegmentZKMetadata metadataOf(String name) {
    return ZKMetadataProvider.getSegmentZKMetadata(
        server.getHelixManager().getHelixPropertyStore(), server.getTableName(), name);
  }

  private <T> T ask(String name, T ifAbsent, Function<SegmentDataManager, T> question) {
    SegmentDataManager manager = server.acquireSegment(name);
    if (manager == null) {
      return ifAbsent;
    }
    try {
      return question.apply(manager);
    } finally {
      server.releaseSegment(manager);
    }
  }
}
