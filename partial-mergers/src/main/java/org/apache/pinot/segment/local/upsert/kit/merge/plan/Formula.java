package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.merge.row.Draft;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Columns;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.text.FieldTypes;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.apache.pinot.segment.local.upsert.kit.transform.Term;

/** An expression whose names have been found in a schema. */
final class Formula {
  private static final String PREVIOUS = "prev.";

  private final String setting;
  private final Expression expression;
  private final Map<String, Column> current = new HashMap<>();
  private final Map<String, Column> previous = new HashMap<>();

  /**
   * Looks the names up.
   *
   * @throws InvalidSettingsException with every name that is no column
   */
  Formula(String setting, Expression expression, Columns columns) {
    this.setting = setting;
    this.expression = expression;
    Problems problems = new Problems();
    for (String name : expression.identifiers()) {
      // Flattened columns have dots in their names, and one could be called prev.x.
      boolean isPrevious =
          name.regionMatches(true, 0, PREVIOUS, 0, PREVIOUS.length())
              && columns.matching(name).isEmpty();
      String column = isPrevious ? name.substring(PREVIOUS.length()) : name;
      problems
          .attempt(setting, () -> columns.require(setting, column))
          .ifPresent(found -> (isPrevious ? previous : current).put(name, found));
    }
    problems.throwIfAny();
  }

  /** Whether it can be compiled; unknown functions were reported when it was parsed. */
  boolean isComplete() {
    return expression.unknownFunctions().isEmpty();
  }

  boolean readsPrevious() {
    return !previous.isEmpty();
  }

  Set<String> inputs() {
    return current.values().stream().map(column -> column.name).collect(Collectors.toSet());
  }

  /** Compiles it over the event, where the placeholder reads as the value that it stands for. */
  Term<Draft> overEvent() {
    return compile(
        column ->
            draft -> draft.isUnavailable(column) ? draft.previous(column) : draft.incoming(column));
  }

  /** Compiles it over the event alone, for a setting that may not read the stored row. */
  Term<Draft> overEventAlone() {
    if (readsPrevious()) {
      throw Problems.of(
          setting,
          "it is computed from the event alone, so that a late event gives the same",
          "Leave prev out of the expression");
    }
    return compile(column -> draft -> draft.readForInput(column));
  }

  /** Compiles it over the row as a query will see it. */
  Term<Draft> overMergedRow() {
    return compile(
        column ->
            draft -> {
              Object value = draft.merged(column);
              return value != null || column.nullable ? value : column.standIn;
            });
  }

  Term<Draft> requireFits(Term<Draft> term, Column target) {
    if (!term.canFill(target.field)) {
      throw Problems.of(
          setting,
          "the expression gives "
              + term.type()
              + ", and '"
              + target.name
              + "' is "
              + FieldTypes.typeOf(target.field),
          "Change the expression or the column");
    }
    return term;
  }

  String describe() {
    return expression.canonicalText(
        name -> (previous.containsKey(name) ? PREVIOUS : "") + columnOf(name).name);
  }

  private Column columnOf(String name) {
    return Objects.requireNonNull((previous.containsKey(name) ? previous : current).get(name));
  }

  private Term<Draft> compile(Function<Column, Term.Reader<Draft>> reader) {
    return expression.compile(
        name -> {
          Column column = columnOf(name);
          return Term.column(
              column.field,
              previous.containsKey(name) ? draft -> draft.previous(column) : reader.apply(column));
        });
  }
}
