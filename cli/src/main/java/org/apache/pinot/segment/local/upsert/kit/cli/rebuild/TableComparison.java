package org.apache.pinot.segment.local.upsert.kit.cli.rebuild;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.common.math.LongMath;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Pause;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.live.LiveSegments;
import org.apache.pinot.segment.local.upsert.kit.cli.table.RuleWords;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.cli.verify.KeySlice;

/**
 * Compares a rebuilt table's answers with the old one's, while both consume. A difference counts
 * only if it has stood still while both caught up.
 */
final class TableComparison {
  private static final long ROWS_A_QUERY = 10_000;
  private static final int MOST_SLICES = 20;
  private static final int CONFIRMATIONS = 2;
  private static final int NAMED = 5;

  /** One of the two. */
  record Side(RunningTable table, TableDefinition definition) {}

  private final Side old;
  private final Side next;
  private final Predicate<String> isBeforeCut;
  private final Terminal terminal;
  private final boolean mergesAlike;
  private final List<String> columns;
  private int restless;

  /** The test says whether a segment of the old table went into the new one. */
  TableComparison(Side old, Side next, Predicate<String> isBeforeCut, Terminal terminal) {
    this.old = old;
    this.next = next;
    this.isBeforeCut = isBeforeCut;
    this.terminal = terminal;
    TableDefinition was = old.definition;
    TableDefinition is = next.definition;
    mergesAlike =
        was.json()
                .path("ingestionConfig")
                .path("transformConfigs")
                .equals(is.json().path("ingestionConfig").path("transformConfigs"))
            && was.json()
                .at("/ingestionConfig/filterConfig")
                .equals(is.json().at("/ingestionConfig/filterConfig"))
            && (was.isDedup()
                || was.planInEffect().fingerprint() == is.planInEffect().fingerprint());
    columns =
        was.shownColumns().stream()
            .filter(
                column ->
                    is.shownColumns().contains(column)
                        && was.schema().getFieldSpecFor(column).getDataType()
                            == is.schema().getFieldSpecFor(column).getDataType())
            .filter(
                column -> is.isDedup() || !RebuildChecks.recomputed(was, is).containsKey(column))
            .filter(
                column ->
                    mergesAlike || is.isDedup() || !RuleWords.isDerived(is.planInEffect(), column))
            .toList();
  }

  /** Says whether they agree. */
  boolean run() {
    catchUp();
    long rows = old.table.count("");
    long slices = Math.max(1, LongMath.divide(rows, ROWS_A_QUERY, RoundingMode.CEILING));
    List<String> differences = new ArrayList<>();
    for (long slice = 0; slice < Math.min(slices, MOST_SLICES); slice++) {
      differences.addAll(
          compare(
              new KeySlice(old.table, old.definition, slices, slice, ROWS_A_QUERY),
              new KeySlice(next.table, next.definition, slices, slice, ROWS_A_QUERY)));
    }
    terminal.say(
        old.table.nameWithType()
            + " has "
            + Text.count(old.table.count(""), "row")
            + ", and "
            + next.table.nameWithType()
            + " "
            + Text.count(next.table.count(""))
            + ". Of "
            + (slices <= MOST_SLICES
                ? "all keys"
                : "a sample of " + MOST_SLICES + " in " + Text.count(slices) + " keys")
            + ", "
            + Text.count(differences.size())
            + " differ.");
    differences.stream()
        .limit(NAMED)
        .forEach(line -> terminal.say("  " + StringUtils.abbreviate(line, 300)));
    if (!mergesAlike) {
      terminal.say(
          "The rules differ, so keys that have had an event since the copy were only checked for"
              + " having a row in both.");
    }
    if (restless > 0) {
      terminal.say(Text.count(restless, "key") + " changed too often to be compared.");
    }
    return differences.isEmpty() && (slices <= MOST_SLICES || haveOneCount());
  }

  /** Within what the old table's count moves by meanwhile. */
  private boolean haveOneCount() {
    for (int look = 0; look <= CONFIRMATIONS; look++) {
      long before = old.table.count("");
      catchUp();
      long count = next.table.count("");
      catchUp();
      long after = old.table.count("");
      if (Math.abs(count - after) <= 2 * Math.abs(after - before)) {
        return true;
      }
      Pause.once();
    }
    terminal.say("The counts of rows keep differing.");
    return false;
  }

  private List<String> compare(KeySlice was, KeySlice is) {
    SetMultimap<String, KeySlice.Row> before = read(was);
    SetMultimap<String, KeySlice.Row> after = read(is);
    Set<String> suspects = new TreeSet<>(Sets.union(before.keySet(), after.keySet()));
    suspects.removeIf(key -> agree(was, before.get(key), is, after.get(key)));
    Set<String> moving = new HashSet<>();
    for (int round = 0; round < CONFIRMATIONS && !suspects.isEmpty(); round++) {
      Pause.once();
      catchUp();
      SetMultimap<String, KeySlice.Row> beforeNow = read(was);
      SetMultimap<String, KeySlice.Row> afterNow = read(is);
      suspects.removeIf(key -> agree(was, beforeNow.get(key), is, afterNow.get(key)));
      suspects.stream()
          .filter(
              key ->
                  !cells(was, before.get(key)).equals(cells(was, beforeNow.get(key)))
                      || !cells(is, after.get(key)).equals(cells(is, afterNow.get(key))))
          .forEach(moving::add);
    }
    restless += Sets.intersection(suspects, moving).size();
    suspects.removeAll(moving);
    return suspects.stream()
        .map(key -> key + ": " + describe(cells(was, before.get(key)), cells(is, after.get(key))))
        .toList();
  }

  private static SetMultimap<String, KeySlice.Row> read(KeySlice slice) {
    List<KeySlice.Row> rows = slice.visibleRows();
    if (slice.isCut(rows)) {
      throw new Refusal("the tables cannot be compared: one has too many rows for a query");
    }
    SetMultimap<String, KeySlice.Row> byKey = HashMultimap.create();
    rows.forEach(row -> byKey.put(row.key(), row));
    return byKey;
  }

  private boolean agree(
      KeySlice was, Set<KeySlice.Row> before, KeySlice is, Set<KeySlice.Row> after) {
    boolean isUntouched =
        before.stream().allMatch(row -> isBeforeCut.test(row.segment()))
            && after.stream().allMatch(row -> row.segment().startsWith(RebuildCommand.VERB + "__"));
    if (before.size() > 1 && !old.definition.isDedup()) {
      // The old table has the key twice, and the new one should not.
      return after.size() <= 1;
    }
    return (mergesAlike || isUntouched)
        ? cells(was, before).equals(cells(is, after))
        : after.size() == before.size();
  }

  private Multiset<List<Integer>> cells(KeySlice slice, Set<KeySlice.Row> rows) {
    return rows.stream()
        .map(
            row ->
                columns.stream()
                    .map(column -> row.cells().get(slice.columns.indexOf(column)))
                    .toList())
        .collect(Collectors.toCollection(HashMultiset::create));
  }

  private String describe(Multiset<List<Integer>> before, Multiset<List<Integer>> after) {
    if (before.size() != 1 || after.size() != 1) {
      return Text.count(before.size(), "row")
          + " in the old table, "
          + after.size()
          + " in the new";
    }
    return IntStream.range(0, columns.size())
        .filter(i -> !before.iterator().next().get(i).equals(after.iterator().next().get(i)))
        .mapToObj(columns::get)
        .collect(Collectors.joining(", "));
  }

  private void catchUp() {
    Stream.of(old, next).forEach(side -> new LiveSegments(side.table, terminal).awaitCaughtUp());
  }
}
