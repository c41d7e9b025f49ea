package org.apache.pinot.segment.local.upsert.kit.transform;

import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.segment.local.upsert.kit.release.NewerTypes;
import org.apache.pinot.spi.data.FieldSpec;
import org.jspecify.annotations.Nullable;

/**
 * A compiled expression over rows of type {@code R}. One thread uses it at a time, because some of
 * Pinot's functions keep buffers.
 *
 * <p>Values are in Pinot's stored form, except that a BOOLEAN is a Boolean and a UUID a UUID. The
 * type is what the schema and the functions' signatures promise: OBJECT when they promise nothing,
 * UNKNOWN for NULL.
 */
public final class Term<R> {
  /** Reads one value from a row. */
  public interface Reader<R> {
    @Nullable Object read(R row);
  }

  private final ColumnDataType type;
  private final Reader<R> reader;
  private final @Nullable Object constant;

  Term(ColumnDataType type, Reader<R> reader) {
    this(type, reader, null);
  }

  private Term(ColumnDataType type, Reader<R> reader, @Nullable Object constant) {
    this.type = type;
    this.reader = reader;
    this.constant = constant;
  }

  /** A column, whose reader gives values in Pinot's stored form and null for NULL. */
  public static <R> Term<R> column(FieldSpec field, Reader<R> stored) {
    ColumnDataType type = Types.of(field);
    Term<R> term = new Term<>(type, stored);
    if (NewerTypes.isUuid(type)) {
      return term.map(type, Values::toUuid);
    }
    return type == ColumnDataType.BOOLEAN ? term.map(type, Values::toBoolean) : term;
  }

  /** A column of unknown type, for checking an expression where there is no schema. */
  public static <R> Term<R> untyped() {
    return new Term<>(ColumnDataType.OBJECT, row -> null);
  }

  static <R> Term<R> constant(@Nullable Object value) {
    ColumnDataType type = value == null ? ColumnDataType.UNKNOWN : Types.of(value.getClass());
    return new Term<>(type, row -> value, value);
  }

  /**
   * Gives the value for one row, or null for NULL.
   *
   * @throws EvaluationException when the row's values make the expression fail
   */
  public @Nullable Object evaluate(R row) {
    return reader.read(row);
  }

  public ColumnDataType type() {
    return type;
  }

  /** Whether the result can be true or false. */
  public boolean isCondition() {
    return type == ColumnDataType.BOOLEAN || Types.isOpen(type);
  }

  /** Whether the term is true for the row; NULL is not. */
  public boolean holds(R row) {
    Object value = evaluate(row);
    return value != null && Values.toBoolean(value);
  }

  /** Whether some result of this term can be converted to the column's type. */
  public boolean canFill(FieldSpec field) {
    return Types.canConvert(type, Types.of(field));
  }

  /** The value of a literal; null for NULL and for anything that depends on the row. */
  @Nullable Object constantValue() {
    return constant;
  }

  /** Builds a term that may read this one many times, and still evaluates it once at most. */
  Term<R> sharedBy(UnaryOperator<Term<R>> builder) {
    if (constant != null) {
      return builder.apply(this);
    }
    Memo memo = new Memo();
    Term<R> built = builder.apply(new Term<>(type, memo));
    return new Term<>(
        built.type,
        row -> {
          memo.isKnown = false;
          return built.evaluate(row);
        });
  }

  private final class Memo implements Reader<R> {
    private boolean isKnown;
    private @Nullable Object value;

    @Override
    public @Nullable Object read(R row) {
      if (!isKnown) {
        value = evaluate(row);
        isKnown = true;
      }
      return value;
    }
  }

  /** Applies a function to the value; NULL stays NULL. */
  Term<R> map(ColumnDataType resultType, UnaryOperator<Object> function) {
    return new Term<>(
        resultType,
        row -> {
          Object value = evaluate(row);
          return value == null ? null : function.apply(value);
        });
  }

  /** Applies a function to two values; NULL in either gives NULL. */
  Term<R> combine(Term<R> other, ColumnDataType resultType, BinaryOperator<Object> function) {
    return new Term<>(
        resultType,
        row -> {
          Object left = evaluate(row);
          Object right = left == null ? null : other.evaluate(row);
          return left == null || right == null ? null : function.apply(left, right);
        });
  }
}
