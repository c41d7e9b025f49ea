package org.apache.pinot.segment.local.upsert.kit.embedded;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.spi.config.table.TableConfig;

/** What goes wrong with a table's server. For the thread that ingests. */
public final class Mishaps {
  private final EmbeddedTable table;
  private volatile Consumer<ImmutableSegment> beforeLoad = segment -> {};

  Mishaps(EmbeddedTable table) {
    this.table = table;
  }

  /** Unloads a finished segment that the server should still have, as a reset does at first. */
  public void takeOffline(String segment) {
    table.server().offloadSegment(segment);
  }

  /** Loads a segment that is away, or whose load failed, and consumes the events that waited. */
  public void bringOnline(String segment) {
    table.server().load(segment);
    consumeWaitingEvents();
  }

  /** Changes the table's config, and loses the message that would tell this server so. */
  public void missConfigUpdate(TableConfig config) {
    table.server().updateConfig(config);
  }

  /** Consumes the events that need wait no longer, as the next ingest or commit would. */
  public void consumeWaitingEvents() {
    table.consumer().catchUp();
  }

  /**
   * Lets another replica commit only the first events, and starts the next segment before this
   * server has downloaded that one. {@link #bringOnline} does so. Returns the segment's name.
   */
  public String beginLostCommit(int events) {
    String name = table.loseCommit(events);
    table.consumer().startNextSegment();
    consumeWaitingEvents();
    return name;
  }

  /** The events that have been ingested and not consumed, because a segment is away. */
  public int waitingEvents() {
    return table.consumer().waitingEvents();
  }

  /** As {@link EmbeddedTable#restart(List)}, on an empty disk: every segment is downloaded. */
  public void restartWithoutDataDirectory(List<String> order) {
    File directory = table.server().getTableDataDir();
    restart(
        order,
        () ->
            Arrays.stream(requireNonNull(directory.listFiles()))
                .filter(file -> !file.getName().equals(DeepStore.DIRECTORY))
                .forEach(FileUtils::deleteQuietly));
  }

  /** As {@link EmbeddedTable#restart(List)}, with something done while the server is down. */
  public void restart(List<String> order, Runnable whileDown) {
    table.restart(order, table.server().segments().tableConfig(), false, whileDown);
  }

  /** The same after a clean stop, which leaves an image of the index, and with this config. */
  public void restartAsPlanned(List<String> order, TableConfig config, Runnable whileDown) {
    table.restart(order, config, true, whileDown);
  }

  /** For the time in which the server is down: the cluster deletes a finished segment. */
  public void dropUnseen(String segment) {
    table.server().forget(segment);
  }

  /** For the time in which the server is down: the cluster gets a segment, or new rows for one. */
  public void uploadUnseen(
      String name, List<? extends Map<String, ?>> events, long creationTimeMs) {
    EmbeddedTableDataManager down = table.server();
    down.publish(
        name, down.segments().build(name, events, creationTimeMs), creationTimeMs, record -> {});
  }

  /** Shows each segment to this action before the upsert manager loads it, so as to damage it. */
  public void beforeEachLoad(Consumer<ImmutableSegment> action) {
    beforeLoad = action;
  }

  void beforeLoad(ImmutableSegment segment) {
    beforeLoad.accept(segment);
  }
}
