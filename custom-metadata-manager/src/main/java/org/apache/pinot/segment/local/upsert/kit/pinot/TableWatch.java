package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.commons.lang3.tuple.Pair;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.upsert.kit.function.WaitFunction;
import org.apache.pinot.segment.local.upsert.kit.memory.BackgroundThread;
import org.apache.pinot.segment.local.upsert.kit.memory.Chore;
import org.apache.pinot.segment.local.upsert.kit.merge.SettingProblem;
import org.apache.pinot.segment.local.upsert.kit.metrics.TableGauges;
import org.apache.pinot.segment.local.upsert.kit.metrics.TableStats;
import org.apache.pinot.segment.local.upsert.kit.partition.IndexImages;
import org.apache.pinot.segment.local.upsert.kit.partition.Partition;
import org.apache.pinot.segment.local.upsert.kit.partition.StopAllowance;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches a table's config and assignment in ZooKeeper, whether or not the table has started, and
 * has its gauges. Pinot itself fetches a config only when a segment comes.
 */
public final class TableWatch {
  private static final Logger LOGGER = LoggerFactory.getLogger(TableWatch.class);
  static final ScheduledExecutorService THREAD = BackgroundThread.named("upsert-kit-watch");
  static final long EVERY_MS = 5000;

  public final TableAssignment assignment;
  public final TableGauges gauges;

  private final TableDataManager server;
  private final TableRecords records;
  private final HeldConsumers held;
  private final List<String> managersAtStart;
  private final BiFunction<TableConfig, Schema, List<SettingProblem>> check;
  private final Chore looking = new Chore(THREAD, this::lookAgainAndAgain);

  private final Chore deletingImages;
  private volatile Runnable withdrawWaits = () -> {};
  private volatile long versionSeen;
  private volatile int addedPartitions;
  private @Nullable Pair<TableConfig, Schema> lastChecked;
  private List<String> mistakes = List.of();

  public TableWatch(
      TableDataManager server,
      TableConfig atStart,
      TableStart start,
      BiFunction<TableConfig, Schema, List<SettingProblem>> check) {
    this.server = server;
    this.check = check;
    records = new TableRecords(server);
    managersAtStart = managersIn(atStart);
    assignment = new TableAssignment(server.getTableName(), server.getHelixManager());
    held = new HeldConsumers(server, assignment);
    gauges =
        new TableGauges(
            server.getTableName(),
            start::hasFailed,
            () -> mistakes().size(),
            () -> addedPartitions);
    looking.runWithin(EVERY_MS);
    deletingImages =
        new Chore(THREAD, () -> IndexImages.deleteUnusedBeside(server.getTableDataDir()));
    deletingImages.runWithin(IndexImages.TIME_TO_USE.toMillis());
  }

  /** Once the table has started. */
  public void publish(TableStats stats) {
    gauges.addForStarted(stats);
    withdrawWaits = WaitFunction.publish(server.getTableName(), stats::awaitedSegments);
  }

  private void lookAgainAndAgain() {
    looking.runWithin(EVERY_MS);
    if (!records.isTableGone()) {
      look();
      held.look(versionSeen, mistakes().isEmpty());
    }
  }

  /** The segment takes no event until the config is mended. */
  void hold(String segment) {
    held.hold(segment);
  }

  public void look() {
    long version = records.configVersion();
    if (version != versionSeen) {
      server.fetchIndexLoadingConfig();
      versionSeen = version;
    }
    mistakes();
    addedPartitions = assignment.addedPartitions();
  }

  /** In the config that the server has fetched last. */
  @SuppressWarnings("ReferenceEquality") // Each fetch makes a new one.
  public synchronized List<String> mistakes() {
    Pair<TableConfig, Schema> now = server.getCachedTableConfigAndSchema();
    if (now != lastChecked) {
      List<String> found =
          check.apply(now.getLeft(), now.getRight()).stream()
              .map(SettingProblem::toString)
              .collect(Collectors.toList());
      if (!found.isEmpty() && !found.equals(mistakes)) {
        LOGGER.error(
            "Table {} goes on with its current rules, because its settings have mistakes: {}",
            server.getTableName(),
            String.join(" ", found));
      }
      mistakes = found;
      lastChecked = now;
    }
    return mistakes;
  }

  private static List<String> managersIn(TableConfig config) {
    return config.toJsonNode().findValuesAsText("metadataManagerClass");
  }

  /** At the table's stop. One that is deleted, or is leaving the kit, would never read them. */
  public void leaveImages(IndexImages images, Collection<Partition> stopped) {
    if (server.isDeleted()
        || !managersIn(server.getCachedTableConfigAndSchema().getLeft()).equals(managersAtStart)) {
      images.delete();
    } else {
      images.write(stopped, StopAllowance.of(server.getHelixManager(), server.getTableDataDir()));
    }
  }

  public void close() {
    gauges.close();
    withdrawWaits.run();
    deletingImages.end();
    looking.end();
    if (server.isDeleted()) {
      records.delete();
    }
  }
}
