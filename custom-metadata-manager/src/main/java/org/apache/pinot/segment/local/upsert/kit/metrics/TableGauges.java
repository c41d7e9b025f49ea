package org.apache.pinot.segment.local.upsert.kit.metrics;

import com.google.common.base.CaseFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;

/** The kit's gauges for one table, in Pinot's metrics registry until closed. */
public final class TableGauges implements AutoCloseable {
  private final ServerMetrics metrics = ServerMetrics.get();
  private final String table;
  private final List<String> names = new ArrayList<>();

  private final TableStats stats;

  /** Adds those that every kind of table has. */
  public TableGauges(String table, TableStats stats) {
    this.table = table;
    this.stats = stats;
    add("IndexBytes", stats::indexBytes);
    add("SpilledBytes", stats::spilledBytes);
    add("Keys", stats::keys);
    add("AwaitedSegments", stats::awaitedSegments);
    add("DuplicatesIgnored", () -> stats.outcomes(MergeOutcome.DUPLICATE));
    add("EventsPastFutureLimit", stats::eventsPastFutureLimit);
    add("ServerReaderBytes", stats::serverReaderBytes);
    add("ServerCacheBytes", stats::serverCacheBytes);
    add("ServerCacheHits", stats::serverCacheHits);
    add("ServerCacheMisses", stats::serverCacheMisses);
  }

  public void addForUpserts(LongSupplier planFingerprint, LongSupplier settingMistakes) {
    add("PlanFingerprint", planFingerprint);
    add("SettingMistakes", settingMistakes);
    add("LateEventsMerged", () -> stats.outcomes(MergeOutcome.LATE_MERGED));
    add("LateEventsUnverifiable", () -> stats.outcomes(MergeOutcome.LATE_UNVERIFIABLE));
    add("LateEventsInexact", stats::inexactLateEvents);
    add("EventsFenced", () -> stats.outcomes(MergeOutcome.FENCED));
    add("LateDeletesFenced", () -> stats.outcomes(MergeOutcome.LATE_DELETE_FENCED));
    add("LateDeletesErased", () -> stats.outcomes(MergeOutcome.LATE_DELETE_ERASED));
    add("ConditionsFailed", () -> stats.outcomes(MergeOutcome.CONDITION_FAILED));
    for (RefusalCause cause : RefusalCause.values()) {
      add(
          "Refused" + CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, cause.name()),
          () -> stats.refused(cause));
    }
  }

  private void add(String gauge, LongSupplier value) {
    String name = "upsertKit" + gauge + "." + table;
    names.add(name);
    metrics.setOrUpdateGauge(name, value);
  }

  @Override
  public void close() {
    names.forEach(metrics::removeGauge);
  }
}
