package org.apache.pinot.segment.local.upsert.kit.transform;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/** Comparisons and choices, with SQL's three-valued logic. Only what decides is evaluated. */
final class Logic {
  private Logic() {}

  static <R> Term<R> comparison(List<Term<R>> pair, IntPredicate accepts) {
    List<Term<R>> aligned = Types.alignForComparison(pair);
    Term<R> first = aligned.get(0);
    Term<R> second = aligned.get(1);
    return new Term<>(
        ColumnDataType.BOOLEAN,
        row -> {
          // NaN has no place in an order, and is stored as NULL.
          Object left = Values.nullIfNaN(first.evaluate(row));
          Object right = left == null ? null : Values.nullIfNaN(second.evaluate(row));
          return (left == null || right == null) ? null : accepts.test(Values.compare(left, right));
        });
  }

  static <R> Term<R> between(Term<R> value, Term<R> low, Term<R> high) {
    return value.sharedBy(
        once ->
            junction(
                List.of(
                    comparison(List.of(once, low), order -> order >= 0),
                    comparison(List.of(once, high), order -> order <= 0)),
                false));
  }

  static <R> Term<R> in(List<Term<R>> arguments) {
    return arguments
        .get(0)
        .sharedBy(once -> equalsAny(once, arguments.subList(1, arguments.size())));
  }

  static <R> Term<R> equalsAny(Term<R> value, List<Term<R>> candidates) {
    List<Term<R>> matches = new ArrayList<>();
    for (Term<R> candidate : candidates) {
      matches.add(comparison(List.of(value, candidate), order -> order == 0));
    }
    return junction(matches, true);
  }

  static <R> Term<R> nullIf(Term<R> value, Term<R> other) {
    return value.sharedBy(
        once -> caseWhen(List.of(equalsAny(once, List.of(other)), Term.constant(null), once)));
  }

  static <R> Term<R> isNull(Term<R> term) {
    return new Term<>(ColumnDataType.BOOLEAN, row -> term.evaluate(row) == null);
  }

  static <R> Term<R> isTrue(Term<R> term) {
    return new Term<>(ColumnDataType.BOOLEAN, requireCondition(term)::holds);
  }

  static <R> Term<R> isSame(List<Term<R>> pair) {
    return pair.get(0).sharedBy(first -> pair.get(1).sharedBy(second -> isSame(first, second)));
  }

  private static <R> Term<R> isSame(Term<R> first, Term<R> second) {
    Term<R> bothNull = junction(List.of(isNull(first), isNull(second)), false);
    return junction(List.of(isTrue(equalsAny(first, List.of(second))), bothNull), true);
  }

  static <R> Term<R> not(Term<R> term) {
    return requireCondition(term).map(ColumnDataType.BOOLEAN, value -> !Values.toBoolean(value));
  }

  /** AND when false decides, OR when true does. */
  static <R> Term<R> junction(List<Term<R>> terms, boolean deciding) {
    terms.forEach(Logic::requireCondition);
    return new Term<>(
        ColumnDataType.BOOLEAN,
        row -> {
          boolean sawNull = false;
          for (Term<R> term : terms) {
            Object value = term.evaluate(row);
            if (value == null) {
              sawNull = true;
            } else if (Values.toBoolean(value) == deciding) {
              return deciding;
            }
          }
          return sawNull ? null : !deciding;
        });
  }

  /** The arguments are pairs of a condition and a result, then perhaps the ELSE. */
  static <R> Term<R> caseWhen(List<Term<R>> arguments) {
    List<Term<R>> conditions = new ArrayList<>();
    List<Term<R>> branches = new ArrayList<>();
    for (int i = 0; i + 1 < arguments.size(); i += 2) {
      conditions.add(requireCondition(arguments.get(i)));
      branches.add(arguments.get(i + 1));
    }
    branches.add(
        arguments.size() % 2 == 1 ? arguments.get(arguments.size() - 1) : Term.constant(null));
    List<Term<R>> results = Types.alignDecimals(branches, false);
    return new Term<>(
        Types.common(results),
        row -> {
          int chosen = 0;
          while (chosen < conditions.size() && !conditions.get(chosen).holds(row)) {
            chosen++;
          }
          return results.get(chosen).evaluate(row);
        });
  }

  static <R> Term<R> coalesce(List<Term<R>> arguments) {
    List<Term<R>> terms = Types.alignDecimals(arguments, false);
    return new Term<>(
        Types.common(terms),
        row -> {
          for (Term<R> term : terms) {
            Object value = term.evaluate(row);
            if (value != null) {
              return value;
            }
          }
          return null;
        });
  }

  /** As in Pinot's queries, LEAST and GREATEST pass over NULLs. */
  static <R> Term<R> extreme(List<Term<R>> arguments, IntPredicate keepsFirst) {
    List<Term<R>> terms = Types.alignForComparison(arguments);
    return new Term<>(
        Types.common(terms),
        row -> {
          Object best = null;
          for (Term<R> term : terms) {
            Object value = Values.nullIfNaN(term.evaluate(row));
            if (value != null && (best == null || !keepsFirst.test(Values.compare(best, value)))) {
              best = value;
            }
          }
          return best;
        });
  }

  /** INT passes because some of Pinot's tests, such as isNaN, return 0 or 1. */
  private static <R> Term<R> requireCondition(Term<R> term) {
    if (!term.isCondition() && term.type() != ColumnDataType.INT) {
      throw new InvalidExpressionException(
          "a value of type " + term.type() + " stands where a condition is needed",
          "Compare it with something");
    }
    return term;
  }
}
