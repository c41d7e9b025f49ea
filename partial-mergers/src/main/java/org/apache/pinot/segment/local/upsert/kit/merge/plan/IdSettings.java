package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.merge.row.EventIds;
import org.apache.pinot.segment.local.upsert.kit.merge.row.KeyDigest;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.merge.text.FieldTypes;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** The settings for event ids and the state column, bound to a schema. */
final class IdSettings {
  final @Nullable Column idColumn;

  final @Nullable Column stateColumn;

  private final Binding binding;
  private final Problems problems;

  IdSettings(Binding binding) {
    this.binding = binding;
    problems = binding.problems;

    stateColumn = bindStateColumn();
    idColumn =
        binding
            .settings
            .text(Setting.EVENT_ID)
            .flatMap(name -> binding.claims.find(Setting.EVENT_ID.key, name))
            .orElse(null);
  }

  /** The computed columns are those of transforms and inputs. */
  @Nullable EventIds bindIds(Set<Column> computed) {
    if (idColumn == null) {
      return null;
    }
    check(idColumn, computed);
    int keep = binding.settings.keep;
    binding.description.setting(Setting.EVENT_ID.key, idColumn.name);
    binding.description.setting(Setting.KEEP.key, keep);
    if (stateColumn == null) {
      return null;
    }
    binding.description.state().orElseThrow().keepIds(EventIds.isNumbered(idColumn));
    return new EventIds(idColumn, binding.comparisonColumns(), new KeyDigest(binding.keyColumns()));
  }

  private @Nullable Column bindStateColumn() {
    String key = Setting.STATE_COLUMN.key;
    Column column =
        binding
            .settings
            .text(Setting.STATE_COLUMN)
            .flatMap(name -> binding.claims.claim(key, name))
            .orElse(null);
    if (column == null) {
      return null;
    }
    if (column.array || column.type != DataType.BYTES) {
      problems.add(
          key,
          "'" + column.name + "' is " + FieldTypes.typeOf(column.field),
          "Use a single-value BYTES column");
    } else if (((byte[]) column.standIn).length > 0) {
      problems.add(
          key,
          "'" + column.name + "' has a default value, which would be read as a state",
          "Use a column without defaultNullValue");
    }
    binding.description.setting(key, column.name);
    binding.description.state(column, binding.settings.keep);
    return column;
  }

  private void check(Column id, Set<Column> computed) {
    String key = Setting.EVENT_ID.key;
    if (id.array
        || id.type == DataType.MAP
        || id.type == DataType.BOOLEAN
        || id.equals(stateColumn)) {
      problems.add(
          key,
          "'" + id.name + "' is " + FieldTypes.typeOf(id.field) + " and cannot identify an event",
          "Use a single-value column of text, numbers or bytes");
    } else if (binding.table.keyColumns.contains(id.name)) {
      problems.add(
          key,
          "'" + id.name + "' is a primary key column, so every update would look like a repeat",
          "Use a column that differs between the events of a key");
    } else if (computed.contains(id)) {
      problems.add(
          key,
          "'" + id.name + "' is derived after the merge, and the id is needed before it",
          "Compute the id in ingestionConfig.transformConfigs");
    }
  }
}
