package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.apache.pinot.segment.local.upsert.kit.view.PartitionViews;
import org.apache.pinot.segment.local.upsert.kit.view.View;
import org.apache.pinot.segment.local.upsert.kit.view.ViewContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.config.table.UpsertConfig;

/** Gives each segment of a query the rows of its partition's view. */
public final class TableViews {
  public final SegmentPicks picks;

  private final Map<IndexSegment, PartitionViews> partitionOf = new ConcurrentHashMap<>();
  private final boolean isSnapshot;
  private final long refreshIntervalMs;

  public TableViews(UpsertConfig config, TableDataManager server) {
    picks = new SegmentPicks(server);
    isSnapshot = config.getConsistencyMode() == UpsertConfig.ConsistencyMode.SNAPSHOT;
    refreshIntervalMs = config.getUpsertViewRefreshIntervalMs();
  }

  void add(IndexSegment segment, PartitionViews partition) {
    partitionOf.put(segment, partition);
  }

  void remove(IndexSegment segment) {
    partitionOf.remove(segment);
  }

  public void assign(List<SegmentContext> contexts, Map<String, String> options) {
    long maxAgeNanos = TimeUnit.MILLISECONDS.toNanos(maxAgeMs(options));
    Function<PartitionViews, View> take =
        Boolean.parseBoolean(options.get("skipUpsertDelete"))
                && Feature.SKIP_UPSERT_DELETE.isPresent()
            ? PartitionViews::takeWithTombstones
            : partition -> partition.take(maxAgeNanos);
    Map<PartitionViews, View> views = new HashMap<>();
    contexts.replaceAll(
        context -> {
          IndexSegment segment = context.getIndexSegment();
          PartitionViews partition = partitionOf.get(segment);
          return partition == null
              ? ViewContext.of(segment, View.NO_DOCS)
              : views.computeIfAbsent(partition, take).contextOf(segment);
        });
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
