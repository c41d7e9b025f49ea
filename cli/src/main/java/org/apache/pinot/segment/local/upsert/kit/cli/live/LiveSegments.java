package org.apache.pinot.segment.local.upsert.kit.cli.live;

import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentFiles;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentRef;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentSource;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Layout;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Pause;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.utils.CommonConstants.Helix.StateModel.SegmentStateModel;
import org.apache.pinot.spi.utils.IngestionConfigUtils;

/** A running table's finished segments: listing, fetching, and waiting for its servers. */
public final class LiveSegments implements SegmentSource {
  private static final Duration PATIENCE =
      Duration.ofSeconds(Long.getLong("upsertkit.waitSeconds", 1800));

  private final RunningTable table;
  private final Terminal terminal;
  private final Supplier<TableDefinition> definition;

  public LiveSegments(RunningTable table, Terminal terminal) {
    this.table = table;
    this.terminal = terminal;
    definition = Suppliers.memoize(table::definition);
  }

  /** Refuses a table whose segments a batch cannot work on. */
  public static TableDefinition definitionOf(RunningTable table, Terminal terminal) {
    TableDefinition definition = table.definition();
    if (!definition.isKeyed() || definition.config().getTableType() != TableType.REALTIME) {
      throw new Mistake(table.nameWithType() + " is no REALTIME upsert or dedup table");
    } else if (IngestionConfigUtils.getStreamConfigMaps(definition.config()).size() > 1) {
      throw new Mistake(
          table.nameWithType() + " has several streams, so a key has no one partition");
    }
    if (Hold.isOurs(table.about("pauseStatus"))) {
      terminal.note("An earlier command has paused " + table.nameWithType() + ".");
    }
    return definition;
  }

  public static List<SegmentRef> finishedIn(Layout layout) {
    return layout.segments(each -> !each.isOpen()).stream()
        .map(LiveSegments::refOf)
        .sorted(Comparator.comparingLong(SegmentRef::creationTime))
        .toList();
  }

  public static SegmentRef refOf(Layout.Segment segment) {
    if (segment.partition() == Layout.NO_PARTITION) {
      throw new Refusal(
          "segment "
              + segment.name()
              + " belongs to no partition, so no server can load it; delete it first");
    }
    return new SegmentRef(
        segment.name(),
        segment.partition(),
        segment.record().getCreationTime(),
        segment.record().getCrc());
  }

  /** By partition, its newest segment from the stream. */
  public static Map<Integer, Layout.Segment> newestIn(Layout layout) {
    return layout.segments(each -> LLCSegmentName.of(each.name()) != null).stream()
        .collect(
            Collectors.toMap(
                Layout.Segment::partition,
                each -> each,
                BinaryOperator.maxBy(Comparator.comparingInt(LiveSegments::sequenceOf)),
                TreeMap::new));
  }

  public static int sequenceOf(Layout.Segment streamed) {
    return new LLCSegmentName(streamed.name()).getSequenceNumber();
  }

  /** By partition, the first offset that no finished segment holds. */
  public static Map<Integer, String> cutOf(Layout layout) {
    return new TreeMap<>(
        Maps.transformValues(
            newestIn(layout),
            last -> last.isOpen() ? last.record().getStartOffset() : last.record().getEndOffset()));
  }

  public static int partitionsIn(Layout layout) {
    return newestIn(layout).keySet().stream().mapToInt(partition -> partition + 1).max().orElse(0);
  }

  @Override
  public Path fetch(SegmentRef segment, Path into) {
    Path archive = into.resolve("archive");
    table.download(segment.name(), archive);
    Path files = SegmentFiles.copy(archive, into);
    FileUtils.deleteQuietly(archive.toFile());
    if (!SegmentFiles.metadataOf(files).getCrc().equals(Long.toString(segment.crc()))) {
      throw new Refusal(
          "segment "
              + segment.name()
              + " in the deep store is not the one that ZooKeeper names. If a minion task has just"
              + " replaced it, run the command again");
    }
    SegmentFiles.addMissingColumns(files, definition.get());
    return files;
  }

  /** Until every running replica serves just the finished segments that it should. */
  public Layout awaitSettled() {
    return await(
        "the servers to load their segments",
        layout ->
            layout.segments(each -> !each.isOpen() && !isServed(each, layout)).isEmpty()
                && !layout.hasLeftovers());
  }

  /** Until every replica has consumed what the stream holds now. A paused table is not awaited. */
  public void awaitCaughtUp() {
    if (table.about("pauseStatus").path("pauseFlag").asBoolean()) {
      return;
    }
    Map<Integer, Long> goals = new HashMap<>();
    Set<Integer> behind = new HashSet<>(newestIn(table.layout()).keySet());
    await(
        table.nameWithType() + " to catch up with its stream",
        table::positions,
        positions -> {
          positions.forEach(
              (partition, position) -> {
                if (position.consumed()
                    >= goals.computeIfAbsent(partition, unused -> position.end())) {
                  behind.remove(partition);
                }
              });
          return behind.isEmpty();
        });
  }

  private static boolean isServed(Layout.Segment segment, Layout layout) {
    if (segment.actual().containsValue(SegmentStateModel.ERROR)) {
      throw new Refusal(
          "segment "
              + segment.name()
              + " is in ERROR; the server's log has the cause. Reset it, and run the command"
              + " again");
    }
    return !segment.actual().isEmpty()
        && segment.wanted().entrySet().stream()
            .allMatch(
                replica ->
                    replica.getValue().equals(segment.actual().get(replica.getKey()))
                        || !layout.isRunning(replica.getKey()));
  }

  public Layout await(String what, Predicate<Layout> isDone) {
    return await(what, table::layout, isDone);
  }

  public <T> T await(String what, Supplier<T> look, Predicate<T> isDone) {
    for (Stopwatch waited = Stopwatch.createStarted();
        waited.elapsed().compareTo(PATIENCE) < 0;
        Pause.briefly()) {
      T seen = look.get();
      if (isDone.test(seen)) {
        return seen;
      }
      terminal.step(() -> "Waiting for " + what);
    }
    throw new Refusal(
        "gave up waiting for "
            + what
            + " after "
            + PATIENCE.toSeconds()
            + " seconds; upsert-kit verify shows what is wrong");
  }
}
