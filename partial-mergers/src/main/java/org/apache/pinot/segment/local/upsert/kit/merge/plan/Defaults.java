package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Deletes;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.spi.config.table.UpsertConfig.Strategy;

/** What a table with a state column does unasked, wherever that cannot make it worse. */
final class Defaults {
  private final Table table;
  private final Settings settings;
  private final boolean hasState;
  private boolean repeatsDoHarm;

  Defaults(Table table, Settings settings) {
    this.table = table;
    this.settings = settings;
    hasState = settings.has(Setting.STATE_COLUMN);
    repeatsDoHarm = settings.has(Setting.MERGE_IF);
  }

  Deletes deletes() {
    boolean canFence = hasState && table.deleteColumn != null && hasOneClock();
    return settings.has(Setting.DELETES) || !canFence ? settings.deletes : Deletes.FENCE;
  }

  /** Whether a column that has no rule and no strategy of its own follows {@code latest}. */
  boolean followsLatest(Column column) {
    return hasState
        && hasOneClock()
        && column.nullable
        && table.defaultStrategy == Strategy.OVERWRITE
        && !table.strategies.containsKey(column.name)
        && table.roleOf(column.name).isEmpty();
  }

  /** Whether the state can say when a value was set. */
  boolean keepsTimes() {
    return hasState && hasOneClock();
  }

  /** Whether it must also, because a retraction or a placeholder can pass a column by. */
  boolean keepsTimesOfPassedColumns() {
    return keepsTimes()
        && (settings.has(Setting.RETRACT_IF) || settings.has(Setting.UNAVAILABLE_VALUE));
  }

  /** For a rule whose result an old event changes when it is merged a second time. */
  void noteThatRepeatsDoHarm() {
    repeatsDoHarm = true;
  }

  /** Once all rules are bound. */
  boolean repeatsDoHarm() {
    return repeatsDoHarm;
  }

  boolean mayMergeLateEvents() {
    return settings.has(Setting.LATE_EVENTS) ? settings.mergesLateEvents : hasState;
  }

  /** Once all rules are bound. */
  boolean mergesLateEvents(boolean hasKitRules) {
    if (settings.has(Setting.LATE_EVENTS)) {
      return settings.mergesLateEvents;
    }
    return hasState
        && hasKitRules
        && !table.singlesOutLateEvents
        && (table.deleteColumn == null || deletes() != Deletes.PLAIN)
        && (settings.has(Setting.EVENT_ID) || !repeatsDoHarm);
  }

  private boolean hasOneClock() {
    return table.comparisonColumns.size() == 1;
  }
}
