package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.helix.HelixManager;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.utils.tablestate.TableStateUtils;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.utils.CommonConstants.Helix.StateModel.SegmentStateModel;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Says whether all segments are loaded. Until then a key must not expire: a segment that loads
 * later would bring back the row that the key had deleted or superseded.
 */
final class StartupGate {
  private static final Logger LOGGER = LoggerFactory.getLogger(StartupGate.class);

  private final String table;
  private final @Nullable TableDataManager server;
  private final Set<IndexSegment> aboutToLoad = ConcurrentHashMap.newKeySet();
  private volatile boolean serverHasAllSegments;

  StartupGate(String table, @Nullable TableDataManager server) {
    this.table = table;
    this.server = server;
  }

  /** Pinot registers a segment a moment before it has it loaded. */
  void expect(IndexSegment segment) {
    aboutToLoad.add(segment);
  }

  void arrived(IndexSegment segment) {
    aboutToLoad.remove(segment);
  }

  /** With no cluster to ask, start-up is taken to be over once events have been consumed. */
  boolean isOpen(boolean hasConsumed) {
    HelixManager helix = server == null ? null : server.getHelixManager();
    if (server == null || helix == null || !helix.isConnected()) {
      return hasConsumed;
    }
    if (!serverHasAllSegments) {
      try {
        // Not Helix's current state: it still shows the segment just committed as consuming.
        serverHasAllSegments =
            TableStateUtils.getSegmentsInGivenStateForThisInstance(
                        helix, table, SegmentStateModel.ONLINE)
                    .stream()
                    .allMatch(server::hasSegment)
                && aboutToLoad.isEmpty();
      } catch (RuntimeException e) {
        LOGGER.warn("Cannot tell whether all segments of table {} are loaded", table, e);
      }
    }
    return serverHasAllSegments;
  }
}
