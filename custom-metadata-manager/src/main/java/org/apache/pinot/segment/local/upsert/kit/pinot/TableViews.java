package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.apache.pinot.segment.local.upsert.kit.view.PartitionViews;
import org.apache.pinot.segment.local.upsert.kit.view.ServedSegment;
import org.apache.pinot.segment.local.upsert.kit.view.View;
import org.apache.pinot.segment.local.upsert.kit.view.ViewContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.config.table.UpsertConfig;

/** Gives each segment of a query the rows of its partition's view. */
public final class TableViews {
  final SegmentPicks picks;

  private final NewSegments newSegments;
  private final Map<IndexSegment, ServedSegment> served = new ConcurrentHashMap<>();
  private final boolean isSnapshot;
  private final long refreshIntervalMs;

  public TableViews(UpsertConfig config, TableDataManager server) {
    picks = new SegmentPicks(server);
    newSegments = new NewSegments(server);
    isSnapshot = config.getConsistencyMode() == UpsertConfig.ConsistencyMode.SNAPSHOT;
    refreshIntervalMs = config.getUpsertViewRefreshIntervalMs();
  }

  void add(IndexSegment segment, PartitionViews partition) {
    served.put(segment, new ServedSegment(segment, partition));
  }

  void remove(IndexSegment segment) {
    served.remove(segment);
  }

  public void beginPick() {
    picks.begin();
    newSegments.forgetOffer();
  }

  /** Notes which segments Pinot is to add to this thread's query. */
  public void offer(Set<String> names) {
    newSegments.offer(names);
  }

  public void endPick() {
    newSegments.forgetOffer();
    picks.end();
  }

  public void assign(List<SegmentContext> contexts, Map<String, String> options) {
    long maxAgeNanos = TimeUnit.MILLISECONDS.toNanos(maxAgeMs(options));
    Function<PartitionViews, View> take =
        Boolean.parseBoolean(options.get("skipUpsertDelete"))
                && Feature.SKIP_UPSERT_DELETE.isPresent()
            ? PartitionViews::takeWithTombstones
            : partition -> partition.take(maxAgeNanos);
    IdentityHashMap<PartitionViews, View> views = new IdentityHashMap<>();
    contexts.replaceAll(
        context -> {
          ServedSegment segment = served.get(context.getIndexSegment());
          return segment == null
              ? ViewContext.of(context.getIndexSegment(), View.NO_DOCS)
              : segment.contextIn(views.computeIfAbsent(segment.partition, take));
        });
    newSegments.hideStrays(contexts);
  }

  /** As in Pinot, a query may ask for less than the table's interval, and below 0 is no limit. */
  private long maxAgeMs(Map<String, String> options) {
    if (!isSnapshot || QueryOptionsUtils.isSkipUpsertView(options)) {
      return 0;
    }
    long limit = refreshIntervalMs < 0 ? Long.MAX_VALUE : refreshIntervalMs;
    long asked = QueryOptionsUtils.getUpsertViewFreshnessMs(options);
    return asked < 0 ? limit : Math.min(asked, limit);
  }
}
