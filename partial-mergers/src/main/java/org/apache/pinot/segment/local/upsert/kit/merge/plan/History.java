package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import com.google.common.collect.Maps;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.merge.row.ColumnMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.row.EventLog;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Fencing;
import org.apache.pinot.segment.local.upsert.kit.merge.row.KeyDigest;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Merging;
import org.apache.pinot.segment.local.upsert.kit.merge.row.OwnMerging;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Refold;
import org.apache.pinot.segment.local.upsert.kit.merge.row.StateColumn;
import org.apache.pinot.segment.local.upsert.kit.merge.row.TimedMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Deletes;
import org.jspecify.annotations.Nullable;

/** The state column of a plan, and what it logs of each event so that a late delete is exact. */
final class History {
  final StateColumn state;

  /** Absent if deletes do not fence. */
  final @Nullable Fencing fencing;

  /** Takes no mergers for a user's merger class. */
  History(
      Binding binding,
      RowSettings row,
      Column stateColumn,
      Merging merging,
      List<ColumnMerger> mergers,
      List<TimedMerger> timed) {
    boolean fences = binding.defaults.deletes() != Deletes.PLAIN;
    // An expression or a user's class may read any column of the event and of the row.
    boolean logsAll =
        merging instanceof OwnMerging
            || binding.settings.rules.stream()
                .anyMatch(rule -> rule.value.filter(spec -> spec.expression != null).isPresent());
    Set<Column> logged = fences ? loggedColumns(binding, row, mergers, timed, logsAll) : Set.of();
    EventLog log =
        new EventLog(
            Maps.toMap(logged, column -> binding.description.ruleOf(column.name).orElse("")));
    StateContents contents = binding.description.state().orElseThrow();
    contents.log(logged.size(), binding.defaults.deletes());
    Column[] comparison = binding.comparisonColumns();
    state =
        new StateColumn(
            stateColumn,
            new KeyDigest(binding.keyColumns()),
            comparison,
            binding.settings,
            fences,
            timed,
            contents.tags(),
            log);
    if (!fences || comparison.length != 1) {
      fencing = null;
      return;
    }
    Merging deriving =
        draft -> {
          merging.merge(draft);
          row.derivations.derive(draft);
        };
    fencing =
        new Fencing(
            state,
            log,
            new Refold(
                binding.columns.where(column -> true),
                binding.keyColumns(),
                comparison[0],
                state,
                log,
                logsAll ? deriving : merging),
            mergers.stream()
                .filter(merger -> !logged.contains(merger.column))
                .collect(Collectors.toList()),
            binding.columns.where(column -> binding.table.isNeededByPinot(column.name)),
            row.clearListColumn,
            binding.table.longestValue(binding.schema, stateColumn.name));
  }

  private static Set<Column> loggedColumns(
      Binding binding,
      RowSettings row,
      List<ColumnMerger> mergers,
      List<TimedMerger> timed,
      boolean logsAll) {
    Set<Column> logged = new HashSet<>();
    Collections.addAll(logged, binding.columns.where(column -> logsAll && row.isMerged(column)));
    mergers.stream().filter(ColumnMerger::needsLog).forEach(merger -> logged.add(merger.column));
    timed.forEach(merger -> Stream.ofNullable(merger.by).forEach(logged::add));
    Stream.ofNullable(row.clearListColumn).forEach(logged::add);
    logged.removeIf(column -> binding.table.roleOf(column.name).isPresent());
    return logged;
  }
}
