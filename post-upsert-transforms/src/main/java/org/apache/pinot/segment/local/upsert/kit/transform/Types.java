package org.apache.pinot.segment.local.upsert.kit.transform;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.pinot.common.function.FunctionUtils;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.segment.local.upsert.kit.release.NewerTypes;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** What is known of values before any row is seen. */
final class Types {
  private static final List<ColumnDataType> NARROW_TO_WIDE =
      List.of(
          ColumnDataType.BOOLEAN,
          ColumnDataType.INT,
          ColumnDataType.LONG,
          ColumnDataType.TIMESTAMP,
          ColumnDataType.FLOAT,
          ColumnDataType.DOUBLE,
          ColumnDataType.BIG_DECIMAL);

  private Types() {}

  static ColumnDataType of(FieldSpec field) {
    DataType type = field.getDataType();
    if (type == DataType.MAP) {
      return ColumnDataType.MAP;
    }
    return field.isSingleValueField()
        ? ColumnDataType.fromDataTypeSV(type)
        : ColumnDataType.fromDataTypeMV(type.getStoredType());
  }

  static ColumnDataType of(Class<?> javaType) {
    return Objects.requireNonNullElse(
        FunctionUtils.getColumnDataType(javaType), ColumnDataType.OBJECT);
  }

  static boolean isOpen(ColumnDataType type) {
    return type == ColumnDataType.OBJECT || type == ColumnDataType.UNKNOWN;
  }

  static boolean isNumeric(ColumnDataType type) {
    return NARROW_TO_WIDE.contains(type);
  }

  static boolean isFloating(ColumnDataType type) {
    return type == ColumnDataType.FLOAT || type == ColumnDataType.DOUBLE;
  }

  static boolean isText(ColumnDataType type) {
    return type == ColumnDataType.STRING || type == ColumnDataType.JSON;
  }

  static boolean canCompare(ColumnDataType a, ColumnDataType b) {
    if (a.isArray() || b.isArray() || a == ColumnDataType.MAP || b == ColumnDataType.MAP) {
      return false;
    }
    return a == b
        || isOpen(a)
        || isOpen(b)
        || (isNumeric(a) && isNumeric(b))
        || (isText(a) && isText(b));
  }

  static boolean canConvert(ColumnDataType from, ColumnDataType to) {
    if (from == to || isOpen(from) || isOpen(to) || to == ColumnDataType.JSON) {
      return true;
    }
    if (to.isArray()) {
      return canConvert(elementOf(from), elementOf(to));
    }
    if (from.isArray()) {
      return false;
    }
    return isText(from)
        || isText(to)
        || (isNumeric(from) && isNumeric(to))
        || (isBinary(from) && isBinary(to));
  }

  private static boolean isBinary(ColumnDataType type) {
    return type == ColumnDataType.BYTES || NewerTypes.isUuid(type);
  }

  /** The type of a value that may come from any of the terms. */
  static <R> ColumnDataType common(List<Term<R>> terms) {
    return terms.stream().map(Term::type).reduce(ColumnDataType.UNKNOWN, Types::wider);
  }

  /** Gives decimal literals the type of the FLOAT or DOUBLE they meet, so 0.1 equals 0.1. */
  static <R> List<Term<R>> alignDecimals(List<Term<R>> terms, boolean keepFloat) {
    ColumnDataType anchor = typeOfVariables(terms);
    if (!isFloating(anchor)) {
      return terms;
    }
    return convertLiterals(terms, BigDecimal.class, keepFloat ? anchor : ColumnDataType.DOUBLE);
  }

  /** Reads literals as the type they are compared with, and refuses what cannot be compared. */
  static <R> List<Term<R>> alignForComparison(List<Term<R>> terms) {
    ColumnDataType anchor = typeOfVariables(terms);
    List<Term<R>> aligned = alignDecimals(terms, true);
    if (anchor == ColumnDataType.INT || anchor == ColumnDataType.LONG) {
      aligned = convertLiterals(aligned, String.class, ColumnDataType.BIG_DECIMAL);
    } else if (isNumeric(anchor) || anchor == ColumnDataType.BYTES || NewerTypes.isUuid(anchor)) {
      aligned = convertLiterals(aligned, String.class, anchor);
    }
    ColumnDataType first = aligned.get(0).type();
    for (Term<R> other : aligned.subList(1, aligned.size())) {
      if (!canCompare(first, other.type())) {
        throw new InvalidExpressionException(
            "it compares " + first + " with " + other.type(),
            "Compare single values of one kind; quote the literal or CAST one side");
      }
    }
    return aligned;
  }

  private static ColumnDataType wider(ColumnDataType a, ColumnDataType b) {
    if (a == b || b == ColumnDataType.UNKNOWN) {
      return a;
    }
    if (a == ColumnDataType.UNKNOWN) {
      return b;
    }
    if (isNumeric(a) && isNumeric(b)) {
      return NARROW_TO_WIDE.indexOf(a) > NARROW_TO_WIDE.indexOf(b) ? a : b;
    }
    return isText(a) && isText(b) ? ColumnDataType.STRING : ColumnDataType.OBJECT;
  }

  private static ColumnDataType elementOf(ColumnDataType type) {
    return type.isArray() ? ColumnDataType.fromDataTypeSV(type.toDataType()) : type;
  }

  private static <R> ColumnDataType typeOfVariables(List<Term<R>> terms) {
    return common(
        terms.stream().filter(term -> term.constantValue() == null).collect(Collectors.toList()));
  }

  private static <R> List<Term<R>> convertLiterals(
      List<Term<R>> terms, Class<?> ofClass, ColumnDataType to) {
    List<Term<R>> converted = new ArrayList<>();
    for (Term<R> term : terms) {
      Object literal = term.constantValue();
      converted.add(literal != null && ofClass.isInstance(literal) ? literal(literal, to) : term);
    }
    return converted;
  }

  static <R> Term<R> literal(Object value, ColumnDataType type) {
    try {
      return Term.constant(Values.convert(value, type.toDataType()));
    } catch (EvaluationException e) {
      throw new InvalidExpressionException(e.reason(), "Write a literal of type " + type);
    }
  }
}
