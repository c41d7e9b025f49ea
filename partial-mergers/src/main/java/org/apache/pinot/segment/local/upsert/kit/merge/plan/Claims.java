package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Columns;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;

/** Keeps track of which setting decides each column, since only one can. */
final class Claims {
  private final Table table;
  private final Columns columns;
  private final Problems problems;
  private final Map<Column, String> owners = new HashMap<>();

  Claims(Table table, Columns columns, Problems problems) {
    this.table = table;
    this.columns = columns;
    this.problems = problems;
  }

  Optional<Column> find(String setting, String name) {
    return problems.attempt(setting, () -> columns.require(setting, name));
  }

  /** Gives the named column to the setting, or reports why that cannot be. */
  Optional<Column> claim(String setting, String name) {
    return find(setting, name).filter(column -> claim(setting, column));
  }

  boolean claim(String setting, Column column) {
    if (!isOrdinary(setting, column)) {
      return false;
    }
    String owner = owners.putIfAbsent(column, setting);
    if (owner != null) {
      reportConflict(setting, column, owner);
    }
    return owner == null;
  }

  Optional<String> ownerOf(Column column) {
    return Optional.ofNullable(owners.get(column));
  }

  /** Reports a column that Pinot's own upsert logic depends on. */
  boolean isOrdinary(String setting, Column column) {
    Optional<String> role = table.roleOf(column.name);
    role.ifPresent(what -> problems.add(setting, hasRole(column.name, what), "Use another column"));
    return role.isEmpty();
  }

  static String hasRole(String column, String role) {
    return "'" + column + "' is the table's " + role + ", which merging must not change";
  }

  void reportConflict(String setting, Column column, String other) {
    problems.add(
        setting, "'" + column.name + "' is already decided by " + other, "Keep one of the two");
  }

  void requireNullable(String setting, Column column) {
    if (!column.nullable) {
      problems.add(
          setting,
          "'" + column.name + "' cannot be NULL, so its default would be taken for a value",
          "Enable null handling, and leave notNull off for this column");
    }
  }
}
