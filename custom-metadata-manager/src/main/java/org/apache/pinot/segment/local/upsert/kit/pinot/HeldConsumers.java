package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pinot.segment.local.data.manager.TableDataManager;

/**
 * Starts a consumer again that stopped for its table's config, once that is mended. Pinot would
 * wait for all other replicas to stop or to commit.
 */
final class HeldConsumers {
  private final TableDataManager server;
  private final TableAssignment assignment;
  private final Set<String> held = ConcurrentHashMap.newKeySet();
  private final Set<String> triedWithThisConfig = new HashSet<>();
  private long configVersion;
  private boolean hasLooked;

  HeldConsumers(TableDataManager server, TableAssignment assignment) {
    this.server = server;
    this.assignment = assignment;
  }

  /** The segment's consumer will stop at its first event. */
  void hold(String segment) {
    held.add(segment);
  }

  synchronized void look(long version, boolean isConfigGood) {
    if (version != configVersion) {
      configVersion = version;
      triedWithThisConfig.clear();
    }
    Set<String> stopped = assignment.stoppedHere();
    if (!hasLooked) {
      // Why these stopped has gone with the last process.
      held.addAll(stopped);
      hasLooked = true;
    }
    for (String segment : stopped) {
      // Helix must have taken the old consumer away, or it would see nothing to do.
      if (isConfigGood
          && held.contains(segment)
          && !server.hasSegment(segment)
          && !triedWithThisConfig.contains(segment)) {
        // Pinot 1.6 starts the segment from the config that was fetched last.
        server.fetchIndexLoadingConfig();
        assignment.consumeAgain(segment);
        triedWithThisConfig.add(segment);
      }
    }
  }
}
