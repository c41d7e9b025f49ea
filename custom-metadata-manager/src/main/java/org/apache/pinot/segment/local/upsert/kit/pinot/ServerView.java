package org.apache.pinot.segment.local.upsert.kit.pinot;

import com.google.common.primitives.Longs;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.helix.HelixManager;
import org.apache.pinot.common.metadata.ZKMetadataProvider;
import org.apache.pinot.common.metadata.segment.SegmentZKMetadata;
import org.apache.pinot.core.data.manager.realtime.RealtimeSegmentDataManager;
import org.apache.pinot.segment.local.data.manager.SegmentDataManager;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.indexsegment.immutable.EmptyIndexSegment;
import org.apache.pinot.segment.local.upsert.kit.partition.PinotServer;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.data.Schema;
import org.jspecify.annotations.Nullable;

/** Answers a partition's questions from Pinot's table data manager and ZooKeeper. */
public final class ServerView implements PinotServer {
  private final TableDataManager server;
  private final TableAssignment assignment;
  private final int partition;
  private final Tiers tiers;
  private final Set<String> tiered = ConcurrentHashMap.newKeySet();

  /** Which segments that have moved to a storage tier the manager is given. */
  public enum Tiers {
    /** An upsert table has no tiers. */
    NONE,
    THOSE_ON_THIS_SERVER,
    IGNORED
  }

  public ServerView(
      TableDataManager server, TableAssignment assignment, int partition, Tiers tiers) {
    this.tiers = tiers;
    this.server = server;
    this.assignment = assignment;
    this.partition = partition;
  }

  @Override
  public Map<String, Boolean> finishedSegments() {
    return assignment.finishedSegments(partition);
  }

  @Override
  public boolean isPassedOver(String name) {
    return registered(name, manager -> manager.getSegment() instanceof EmptyIndexSegment)
        || (tiers != Tiers.NONE
            && isTiered(name)
            && (tiers == Tiers.IGNORED || !finishedSegments().getOrDefault(name, false)));
  }

  private boolean isTiered(String name) {
    if (!tiered.contains(name)) {
      SegmentZKMetadata metadata = metadataOf(name);
      if (metadata != null && metadata.getTier() != null) {
        tiered.add(name);
      }
    }
    return tiered.contains(name);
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

  @Override
  public String currentOffsetOf(String name) {
    return ask(
        name,
        "",
        manager ->
            manager instanceof RealtimeSegmentDataManager
                ? ((RealtimeSegmentDataManager) manager).getCurrentOffset().toString()
                : "");
  }

  @Override
  public String endOffsetOf(String name) {
    SegmentZKMetadata metadata = metadataOf(name);
    return metadata == null ? "" : Objects.toString(metadata.getEndOffset(), "");
  }

  @Override
  public long creationTimeOf(String name) {
    SegmentZKMetadata metadata = metadataOf(name);
    return metadata == null ? 0 : metadata.getCreationTime();
  }

  @Override
  public boolean isCommittedAsItIs(MutableSegment segment) {
    SegmentZKMetadata committed = metadataOf(segment.getSegmentName());
    if (committed == null) {
      return false;
    }
    String name = segment.getSegmentName();
    if (registered(
        name,
        manager -> manager instanceof RealtimeSegmentDataManager || manager.hasMultiSegments())) {
      return registered(name, manager -> stoppedAt(manager, committed.getEndOffset()));
    }
    // Outside a server there are no offsets.
    return committed.getStatus().isCompleted()
        && committed.getTotalDocs() == segment.getNumDocsIndexed();
  }

  private static boolean stoppedAt(SegmentDataManager manager, @Nullable String offset) {
    return manager instanceof RealtimeSegmentDataManager
        && ((RealtimeSegmentDataManager) manager).getCurrentOffset().toString().equals(offset);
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

  private @Nullable SegmentZKMetadata metadataOf(String name) {
    HelixManager helix = server.getHelixManager();
    return helix == null
        ? null
        : ZKMetadataProvider.getSegmentZKMetadata(
            helix.getHelixPropertyStore(), server.getTableName(), name);
  }

  private boolean registered(String name, Predicate<SegmentDataManager> test) {
    return ask(name, false, test::test);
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
