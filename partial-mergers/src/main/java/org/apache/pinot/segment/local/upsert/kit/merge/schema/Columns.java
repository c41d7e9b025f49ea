package org.apache.pinot.segment.local.upsert.kit.merge.schema;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.merge.Names;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.Schema;

/** The physical columns of one schema, and how the names that users type find them. */
public final class Columns {
  public final List<Column> all;
  private final Map<String, Column> byName = new HashMap<>();
  private final Map<String, List<Column>> byLowerCaseName = new HashMap<>();

  public Columns(Table table, Schema schema) {
    List<Column> columns = new ArrayList<>();
    for (FieldSpec field : schema.getAllFieldSpecs()) {
      if (!field.isVirtualColumn()) {
        Column column = table.column(columns.size(), field, schema);
        columns.add(column);
        byName.put(column.name, column);
        byLowerCaseName.computeIfAbsent(lower(column.name), key -> new ArrayList<>()).add(column);
      }
    }
    all = List.copyOf(columns);
  }

  /** The column of exactly this name, or else all that differ from it only in letter case. */
  public List<Column> matching(String name) {
    Column exact = byName.get(name);
    return exact != null ? List.of(exact) : byLowerCaseName.getOrDefault(lower(name), List.of());
  }

  /** The one column that a setting means by this name. */
  public Column require(String setting, String name) {
    List<Column> matches = matching(name);
    if (matches.isEmpty()) {
      throw Problems.of(
          setting,
          "the schema has no column '" + name + "'",
          Names.suggest(name, byName.keySet(), "Add the column to the schema first"));
    }
    if (matches.size() > 1) {
      throw Problems.of(
          setting,
          "'" + name + "' could be any of " + names(matches),
          "Write the name exactly as the schema does");
    }
    return matches.get(0);
  }

  public Column[] where(Predicate<Column> test) {
    return all.stream().filter(test).toArray(Column[]::new);
  }

  public static String names(Collection<Column> columns) {
    return columns.stream().map(column -> column.name).sorted().collect(Collectors.joining(","));
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
