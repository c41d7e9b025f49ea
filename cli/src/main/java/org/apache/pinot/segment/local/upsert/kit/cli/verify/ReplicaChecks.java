package org.apache.pinot.segment.local.upsert.kit.cli.verify;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Layout;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Pause;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.spi.config.table.TableType;

/**
 * Finds the keys of a slice that have two rows, or other rows on another replica.
 *
 * <p>While a table consumes, replicas differ by the events that one has not reached. So a suspect
 * counts only if none of its rows has changed by the time that every replica has passed the offsets
 * of the first reading. Keys that never rest are compared where replicas must be alike at any time:
 * at the same place of a consuming segment.
 */
final class ReplicaChecks {
  private static final int CONFIRMATIONS = 2;
  private static final int LOOKS_AT_OFFSETS = 15;

  private record Suspect(int partition, String key) {}

  private final KeySlice slice;
  private final Verdicts verdicts;

  ReplicaChecks(KeySlice slice, Verdicts verdicts) {
    this.slice = slice;
    this.verdicts = verdicts;
  }

  void run() {
    Views first = new Views(slice, slice::visibleRows);
    if (first.isCut()) {
      verdicts.unchecked("some keys, whose rows are too many for one query");
      return;
    }
    first
        .unheard(slice.layout)
        .forEach(
            partition ->
                verdicts.unchecked(
                    "every replica of partition "
                        + partition
                        + ": the broker kept asking one, or they share a host name"));
    List<Suspect> suspects = suspectsIn(first);
    for (int round = 0; round < CONFIRMATIONS && !suspects.isEmpty(); round++) {
      Set<Integer> lagging = awaitReplicas();
      lagging.forEach(
          partition ->
              verdicts.unchecked("the rows of partition " + partition + ", where a replica lags"));
      Views again = new Views(slice, slice::visibleRows);
      suspects =
          suspects.stream()
              .filter(each -> !lagging.contains(each.partition) && isUnchanged(each, first, again))
              .toList();
    }
    double expiredBelow = suspects.isEmpty() ? 0 : slice.expiredBelow();
    suspects.forEach(each -> report(each, first, expiredBelow));
    compareConsumingSegments();
  }

  private static List<Suspect> suspectsIn(Views views) {
    List<Suspect> suspects = new ArrayList<>();
    for (int partition : views.partitions()) {
      Collection<Map<String, Set<KeySlice.Row>>> hosts = views.hostsOf(partition).values();
      for (String key :
          hosts.stream().flatMap(keys -> keys.keySet().stream()).collect(Collectors.toSet())) {
        List<Set<KeySlice.Row>> rows =
            hosts.stream().map(keys -> keys.getOrDefault(key, Set.of())).toList();
        if (rows.get(0).size() > 1
            || rows.stream().map(ReplicaChecks::contentOf).distinct().count() > 1) {
          suspects.add(new Suspect(partition, key));
        }
      }
    }
    return suspects;
  }

  private static Multiset<List<Integer>> contentOf(Set<KeySlice.Row> rows) {
    return rows.stream()
        .map(KeySlice.Row::cells)
        .collect(Collectors.toCollection(HashMultiset::create));
  }

  private static boolean isUnchanged(Suspect suspect, Views before, Views after) {
    return before.hostsOf(suspect.partition).keySet().stream()
        .allMatch(
            host ->
                Objects.equals(
                    before.rowsOf(suspect.partition, host, suspect.key),
                    after.rowsOf(suspect.partition, host, suspect.key)));
  }

  private void report(Suspect suspect, Views views, double expiredBelow) {
    Map<String, Set<KeySlice.Row>> byHost =
        Maps.transformValues(
            views.hostsOf(suspect.partition), keys -> keys.getOrDefault(suspect.key, Set.of()));
    byHost.forEach(
        (host, rows) -> {
          if (rows.stream().filter(row -> row.time() >= expiredBelow).count() > 1) {
            verdicts.add(
                Verdicts.Kind.TWO_ROWS,
                suspect.key,
                "on "
                    + host
                    + ", in "
                    + rows.stream()
                        .map(KeySlice.Row::segment)
                        .sorted()
                        .collect(Collectors.joining(" and ")));
          } else if (rows.size() > 1) {
            verdicts.expired(suspect.key);
          }
          byHost.forEach((other, its) -> compare(suspect.key, host, rows, other, its));
        });
  }

  private void compare(
      String key, String host, Set<KeySlice.Row> rows, String other, Set<KeySlice.Row> its) {
    if (!contentOf(rows).equals(contentOf(its))) {
      verdicts.add(
          Verdicts.Kind.ROWS_DIFFER,
          key,
          rows.size() == 1 && its.size() == 1
              ? host
                  + " and "
                  + other
                  + " differ in "
                  + slice.differences(rows.iterator().next(), its.iterator().next())
              : Text.count(rows.size(), "row")
                  + " on "
                  + host
                  + ", "
                  + Text.count(its.size())
                  + " on "
                  + other);
    }
  }

  /**
   * Waits until all have reached where the foremost is now, and names the partitions that do not.
   */
  private Set<Integer> awaitReplicas() {
    Map<Integer, LongSummaryStatistics> goals = offsets();
    Set<Integer> lagging = new TreeSet<>(goals.keySet());
    int looks = 0;
    do {
      Pause.once();
      Map<Integer, LongSummaryStatistics> now = offsets();
      lagging.removeIf(
          partition ->
              now.containsKey(partition)
                  && now.get(partition).getCount() >= slice.layout.replicasOf(partition)
                  && now.get(partition).getMin()
                      >= Objects.requireNonNull(goals.get(partition)).getMax());
    } while (!lagging.isEmpty() && ++looks < LOOKS_AT_OFFSETS);
    return lagging;
  }

  /** A replica that is still on an earlier segment gives none. */
  private Map<Integer, LongSummaryStatistics> offsets() {
    Map<Integer, LongSummaryStatistics> offsets = new HashMap<>();
    if (slice.definition.config().getTableType() == TableType.REALTIME) {
      slice
          .table
          .about("consumingSegmentsInfo")
          .path("_segmentToConsumingInfoMap")
          .forEachEntry(
              (segment, replicas) -> {
                LongSummaryStatistics seen =
                    offsets.computeIfAbsent(
                        slice.layout.partitionOf(segment), unused -> new LongSummaryStatistics());
                // An offset that is no number, as Kinesis has, only shows that the replica is
                // there.
                replicas
                    .findValues("currentOffsetsMap")
                    .forEach(each -> each.forEach(offset -> seen.accept(offset.asLong())));
              });
    }
    return offsets;
  }

  private void compareConsumingSegments() {
    List<String> open = inProgress(slice.table.layout());
    if (open.isEmpty() || slice.layout.mostReplicas() == 1) {
      return;
    }
    Views stored = new Views(slice, () -> slice.storedRowsIn(open));
    // A commit can move rows, by sorting or compaction.
    boolean commitsMoveRows =
        slice.definition.compactsAtCommit() || slice.definition.sortsAtCommit();
    Set<String> comparable = Set.copyOf(commitsMoveRows ? inProgress(slice.table.layout()) : open);
    Map<List<Object>, KeySlice.Row> byPlace = new HashMap<>();
    stored.partitions().stream()
        .flatMap(partition -> stored.hostsOf(partition).values().stream())
        .flatMap(keys -> keys.values().stream())
        .flatMap(Set::stream)
        .filter(row -> comparable.contains(row.segment()))
        .forEach(
            row -> {
              KeySlice.Row other =
                  byPlace.computeIfAbsent(List.of(row.segment(), row.docId()), unused -> row);
              compare(other.key(), other.host(), Set.of(other), row.host(), Set.of(row));
            });
  }

  private static List<String> inProgress(Layout layout) {
    return layout.segments(Layout.Segment::isInProgress).stream()
        .map(Layout.Segment::name)
        .toList();
  }
}
