package org.apache.pinot.segment.local.upsert.kit.pinot;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import org.apache.pinot.segment.local.data.manager.SegmentDataManager;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.spi.IndexSegment;

/**
 * Takes a segment whose load failed out of Pinot's hands. Pinot would leave it registered, so that
 * queries read it and a reset loads nothing, and would unmap a local copy under those queries.
 */
final class FailedSegments {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Duration POLL = Duration.ofMillis(10);

  private FailedSegments() {}

  /** Unregisters the segment if it is registered, and destroys it once no query holds it. */
  static void withdraw(TableDataManager server, IndexSegment failed, Throwable failure) {
    SegmentDataManager registered = server.acquireSegment(failed.getSegmentName());
    if (registered == null) {
      return;
    }
    try {
      if (registered.getSegment() == failed) {
        server.offloadSegment(failed.getSegmentName());
        awaitQueries(server, registered, failure);
      }
    } catch (Exception e) {
      throw cannotWithdraw("Pinot cannot unload", failed.getSegmentName(), e);
    } finally {
      server.releaseSegment(registered);
    }
  }

  private static void awaitQueries(
      TableDataManager server, SegmentDataManager withdrawn, Throwable failure) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (withdrawn.getReferenceCount() > 1 && !server.isShutDown()) {
      if (System.nanoTime() - deadline > 0) {
        throw cannotWithdraw("A query still reads", withdrawn.getSegmentName(), failure);
      }
      Uninterruptibles.sleepUninterruptibly(POLL);
    }
  }

  /** Pinot unmaps the files on an Exception, and not on an Error. */
  private static Error cannotWithdraw(String reason, String segment, Throwable cause) {
    return new Error(reason + " segment " + segment + ", which failed to load", cause);
  }
}
