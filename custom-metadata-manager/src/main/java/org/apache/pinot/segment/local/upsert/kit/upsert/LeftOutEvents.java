package org.apache.pinot.segment.local.upsert.kit.upsert;

import org.apache.commons.lang3.math.NumberUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.transform.EvaluationException;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.apache.pinot.segment.local.upsert.kit.transform.InvalidExpressionException;
import org.apache.pinot.segment.local.upsert.kit.transform.Term;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;

/** The events of one partition that a restore leaves out. For the consumer's thread. */
public final class LeftOutEvents {
  private final Term<GenericRow> condition;
  private final long endOffset;

  /** Only events before the offset are meant. */
  public LeftOutEvents(String condition, Schema schema, long endOffset) {
    this.condition = compile(condition, schema);
    this.endOffset = endOffset;
  }

  /**
   * Throws an {@link InvalidExpressionException} unless it is a condition on the schema's columns.
   */
  public static Term<GenericRow> compile(String condition, Schema schema) {
    Term<GenericRow> term =
        Expression.parse(condition)
            .compile(
                name -> {
                  String column =
                      schema.hasColumn(name)
                          ? name
                          : schema.getPhysicalColumnNames().stream()
                              .filter(name::equalsIgnoreCase)
                              .findFirst()
                              .orElseThrow(
                                  () ->
                                      new InvalidExpressionException(
                                          "the schema has no column '" + name + "'",
                                          "Name one of the table's columns"));
                  return Term.column(
                      schema.getFieldSpecFor(column),
                      row -> row.isNullValue(column) ? null : row.getValue(column));
                });
    if (!term.isCondition()) {
      throw new InvalidExpressionException(
          "the expression gives " + term.type() + ", not true or false", "Write a condition");
    }
    return term;
  }

  /** An event for which the condition fails is refused too, and so kept. */
  void check(GenericRow event, String offset) {
    try {
      if (NumberUtils.toLong(offset, endOffset) < endOffset && condition.holds(event)) {
        throw new EventRefusedException(
            "*", RefusalCause.LEFT_OUT, "a restore leaves it out", null);
      }
    } catch (EvaluationException e) {
      throw Column.refusal("*", e, RefusalCause.EXPRESSION_FAILED);
    }
  }
}
