package org.apache.pinot.segment.local.upsert.kit.pinot;

import com.google.common.collect.Sets;
import java.util.List;
import java.util.Set;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.upsert.kit.view.View;
import org.apache.pinot.segment.local.upsert.kit.view.ViewContext;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.config.table.RoutingConfig;

/**
 * Pinot adds a server's new segments to each query, since the broker may not know them yet. It does
 * so even if the broker asks another replica for their partition, and their rows would count twice.
 */
final class NewSegments {
  private final TableDataManager server;

  /** Those that were offered to this thread's query. */
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<Set<String>> offered = ThreadLocal.withInitial(Set::of);

  NewSegments(TableDataManager server) {
    this.server = server;
  }

  void offer(Set<String> names) {
    offered.set(names);
  }

  void forgetOffer() {
    offered.remove();
  }

  /**
   * Empties the contexts of each partition of which the query has only new segments, and not its
   * older ones.
   */
  void hideStrays(List<SegmentContext> contexts) {
    Set<String> names = offered.get();
    if (names.isEmpty() || brokerLeavesOutOldSegments()) {
      return;
    }
    Set<View> strays = Sets.newIdentityHashSet();
    Set<View> asked = Sets.newIdentityHashSet();
    for (SegmentContext context : contexts) {
      if (context instanceof ViewContext) {
        (names.contains(context.getIndexSegment().getSegmentName()) ? strays : asked)
            .add(((ViewContext) context).view);
      }
    }
    // A consuming segment proves nothing: it is in a view just before Pinot reports it as new.
    strays.removeIf(view -> asked.contains(view) || !view.hasSealedBeside(names));
    if (!strays.isEmpty()) {
      contexts.replaceAll(
          context ->
              context instanceof ViewContext && strays.contains(((ViewContext) context).view)
                  ? ViewContext.of(context.getIndexSegment(), View.NO_DOCS)
                  : context);
    }
  }

  private boolean brokerLeavesOutOldSegments() {
    RoutingConfig routing = server.getCachedTableConfigAndSchema().getLeft().getRoutingConfig();
    List<String> pruners = routing == null ? null : routing.getSegmentPrunerTypes();
    return pruners != null
        && pruners.stream().anyMatch(RoutingConfig.TIME_SEGMENT_PRUNER_TYPE::equalsIgnoreCase);
  }
}
