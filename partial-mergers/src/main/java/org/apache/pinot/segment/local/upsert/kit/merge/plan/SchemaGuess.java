package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.RuleChoice;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.apache.pinot.segment.local.upsert.kit.transform.Term;
import org.apache.pinot.spi.data.ComplexFieldSpec;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.FieldSpec.MaxLengthExceedStrategy;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;

/**
 * Works out a schema for {@link StockMerger} from an event. Pinot has by then given every column a
 * value of its stored type, if only the default for NULL.
 */
final class SchemaGuess {

  private final List<Settings.ForColumn<RuleChoice>> rules;

  /** The columns that settings name, which count even where the stored row's segment lacks them. */
  private final Set<String> named = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  /** A BOOLEAN looks like an INT; only its rule tells them apart. */
  private final Set<String> booleans = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  SchemaGuess(Settings settings, List<Settings.ForColumn<RuleChoice>> rules) {
    this.rules = rules;
    for (Settings.ForColumn<RuleChoice> setting : rules) {
      named.add(setting.column);
      if (setting.value.filter(spec -> spec.traits().needsBoolean()).isPresent()) {
        booleans.add(setting.column);
      }
      for (String name :
          setting
              .value
              .map(spec -> spec.expression)
              .map(Expression::identifiers)
              .orElse(Set.of())) {
        named.add(name);
        named.add(name.substring(name.indexOf('.') + 1));
      }
    }
    for (Settings.ForColumn<List<String>> group : settings.groups) {
      named.add(group.column);
      group.value.ifPresent(named::addAll);
    }
  }

  /** Finds at the table's start what would otherwise fail every update. */
  void checkWithoutTypes(Table table, Problems problems) {
    for (Settings.ForColumn<RuleChoice> setting : rules) {
      table
          .roleOf(setting.column)
          .ifPresent(
              role ->
                  problems.add(
                      setting.key, Claims.hasRole(setting.column, role), "Use another column"));
      setting
          .value
          .map(spec -> spec.expression)
          .filter(expression -> expression.unknownFunctions().isEmpty())
          .ifPresent(
              expression ->
                  problems.attempt(setting.key, () -> expression.compile(name -> Term.untyped())));
    }
  }

  Schema from(GenericRow event, Set<String> storedColumns) {
    Schema schema = new Schema();
    event
        .getFieldToValueMap()
        .forEach(
            (name, value) -> {
              if (value != null && (storedColumns.contains(name) || named.contains(name))) {
                fieldOf(name, value).ifPresent(schema::addField);
              }
            });
    return schema;
  }

  private Optional<FieldSpec> fieldOf(String name, Object value) {
    if (value instanceof Map) {
      return Optional.of(new ComplexFieldSpec(name, DataType.MAP, true, Map.of()));
    }
    boolean array = value instanceof Object[] && ((Object[]) value).length > 0;
    DataType type = Column.typeHolding(array ? ((Object[]) value)[0] : value).orElse(null);
    if (type == null) {
      return Optional.empty();
    }
    boolean isBoolean = type == DataType.INT && booleans.contains(name);
    FieldSpec field = new DimensionFieldSpec(name, isBoolean ? DataType.BOOLEAN : type, !array);
    field.setMaxLengthExceedStrategy(MaxLengthExceedStrategy.NO_ACTION);
    return Optional.of(field);
  }
}
