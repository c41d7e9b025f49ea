package org.apache.pinot.segment.local.upsert.kit.transform;

import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** Builds the terms that calculate and cast. */
final class Calculations {
  private static final Map<String, String> SQL_TYPE_NAMES =
      Map.of(
          "INTEGER", "INT",
          "BIGINT", "LONG",
          "REAL", "FLOAT",
          "DECIMAL", "BIG_DECIMAL",
          "VARCHAR", "STRING",
          "CHAR", "STRING",
          "VARBINARY", "BYTES",
          "BOOL", "BOOLEAN");
  private static final List<String> CAST_TYPES =
      List.of(
          "INT",
          "LONG",
          "FLOAT",
          "DOUBLE",
          "BIG_DECIMAL",
          "BOOLEAN",
          "TIMESTAMP",
          "STRING",
          "JSON",
          "BYTES");

  private Calculations() {}

  static <R> Term<R> fold(List<Term<R>> arguments, BinaryOperator<Number> operation) {
    List<Term<R>> terms = numbers(arguments);
    return fold(terms, resultType(terms), operation);
  }

  static <R> Term<R> divide(List<Term<R>> arguments) {
    List<Term<R>> terms = numbers(arguments.subList(0, 2));
    if (arguments.size() == 2) {
      return quotient(terms);
    }
    return terms
        .get(1)
        .sharedBy(
            divisor ->
                Logic.caseWhen(
                    List.of(
                        Logic.equalsAny(divisor, List.of(Term.constant(0))),
                        arguments.get(2),
                        quotient(List.of(terms.get(0), divisor)))));
  }

  private static <R> Term<R> quotient(List<Term<R>> terms) {
    ColumnDataType type = resultType(terms);
    boolean whole = type == ColumnDataType.LONG || type == ColumnDataType.TIMESTAMP;
    return fold(terms, whole ? ColumnDataType.BIG_DECIMAL : type, Arithmetic::divide);
  }

  static <R> Term<R> unary(Term<R> argument, UnaryOperator<Number> operation) {
    List<Term<R>> terms = numbers(List.of(argument));
    return terms.get(0).map(resultType(terms), value -> operation.apply(Values.toNumber(value)));
  }

  static <R> Term<R> round(List<Term<R>> arguments, RoundingMode mode) {
    List<Term<R>> terms = numbers(arguments);
    return fold(
        List.of(terms.get(0), terms.size() > 1 ? terms.get(1) : Term.constant(0)),
        resultType(terms.subList(0, 1)),
        (number, places) -> Arithmetic.round(number, Values.toInt(places), mode));
  }

  static <R> Term<R> cast(Term<R> value, Term<R> typeName) {
    String typed = String.valueOf(typeName.constantValue());
    String name = SQL_TYPE_NAMES.getOrDefault(typed, typed);
    if (!CAST_TYPES.contains(name)) {
      throw new InvalidExpressionException(
          "CAST knows no type " + typed, "Use one of " + String.join(", ", CAST_TYPES));
    }
    DataType target = DataType.valueOf(name);
    ColumnDataType type = ColumnDataType.fromDataTypeSV(target);
    if (!Types.canConvert(value.type(), type)) {
      throw new InvalidExpressionException(
          value.type() + " cannot be cast to " + type, "Use a function that converts it");
    }
    Object literal = value.constantValue();
    Term<R> source = literal == null ? value : Types.literal(literal, type);
    return source.map(type, each -> Values.convert(each, target));
  }

  private static <R> Term<R> fold(
      List<Term<R>> terms, ColumnDataType type, BinaryOperator<Number> operation) {
    Term<R> result = terms.get(0);
    for (Term<R> next : terms.subList(1, terms.size())) {
      result =
          result.combine(
              next, type, (a, b) -> operation.apply(Values.toNumber(a), Values.toNumber(b)));
    }
    return result;
  }

  private static <R> List<Term<R>> numbers(List<Term<R>> arguments) {
    List<Term<R>> terms = new ArrayList<>();
    for (Term<R> term : arguments) {
      Object literal = term.constantValue();
      if (literal instanceof String) {
        terms.add(Types.literal(literal, ColumnDataType.BIG_DECIMAL));
      } else if (Types.isNumeric(term.type()) || Types.isOpen(term.type())) {
        terms.add(term);
      } else {
        throw new InvalidExpressionException(
            "it calculates with a value of type " + term.type(),
            "CAST the value to a number, or join text with concat");
      }
    }
    return Types.alignDecimals(terms, false);
  }

  private static <R> ColumnDataType resultType(List<Term<R>> terms) {
    ColumnDataType type = Types.common(terms);
    if (type == ColumnDataType.BOOLEAN || type == ColumnDataType.INT) {
      return ColumnDataType.LONG;
    }
    return Types.isFloating(type) ? ColumnDataType.DOUBLE : type;
  }
}
