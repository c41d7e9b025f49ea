package org.apache.pinot.segment.local.upsert.kit.metrics;

import com.google.common.base.CaseFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;

/** The kit's gauges for one table, in Pinot's metrics registry until closed. */
public final class TableGauges implements AutoCloseable {
  private static final Pattern PLAIN_NAME = Pattern.compile("[\\w.]+");

  private final ServerMetrics metrics = ServerMetrics.get();
  private final String table;
  private final List<String> names = new CopyOnWriteArrayList<>();

  /** Adds those that a table has even if it cannot start. */
  public TableGauges(
      String table,
      BooleanSupplier isDown,
      LongSupplier settingMistakes,
      LongSupplier addedPartitions) {
    this.table = table;
    add("Down", () -> isDown.getAsBoolean() ? 1 : 0);
    add("SettingMistakes", settingMistakes);
    add("PartitionsAdded", addedPartitions);
  }

  public void addForStarted(TableStats stats) {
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

  public void addForUpserts(
      TableStats stats,
      LongSupplier planFingerprint,
      LongSupplier droppedByPinot,
      LongSupplier discarded) {
    add("PlanFingerprint", planFingerprint);
    add("DroppedByPinot", droppedByPinot);
    add("UnappliedDiscarded", discarded);
    add("EventsWithoutId", stats::eventsWithoutId);
    add("StrayKeys", stats::strayKeys);
    add("LateEventsSkipped", () -> stats.outcomes(MergeOutcome.LATE_SKIPPED));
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
    // Pinot's exporter rules take a name with a hyphen only in the form of a partition's gauge.
    for (String each :
        PLAIN_NAME.matcher(table).matches() ? List.of(name) : List.of(name, name + ".all")) {
      names.add(each);
      metrics.setOrUpdateGauge(each, value);
    }
  }

  @Override
  public void close() {
    names.forEach(metrics::removeGauge);
  }
}
