package org.apache.pinot.segment.local.upsert.kit.transform;

import java.math.RoundingMode;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/** The functions that replace Pinot's own, which work in doubles or evaluate every argument. */
final class Operators {
  private static final int ANY = Integer.MAX_VALUE;

  private enum Operator {
    EQUALS(2, 2, "eq"),
    NOTEQUALS(2, 2, "ne", "neq"),
    GREATERTHAN(2, 2, "gt"),
    GREATERTHANOREQUAL(2, 2, "gte"),
    LESSTHAN(2, 2, "lt"),
    LESSTHANOREQUAL(2, 2, "lte"),
    BETWEEN(3, 3),
    IN(2, ANY),
    NOTIN(2, ANY),
    ISNULL(1, 1),
    ISNOTNULL(1, 1),
    ISTRUE(1, 1),
    ISNOTTRUE(1, 1),
    ISFALSE(1, 1),
    ISNOTFALSE(1, 1),
    ISDISTINCTFROM(2, 2),
    ISNOTDISTINCTFROM(2, 2),
    AND(1, ANY),
    OR(1, ANY),
    NOT(1, 1),
    CASE(2, ANY, "casewhen"),
    COALESCE(1, ANY),
    NULLIF(2, 2),
    LEAST(1, ANY, "min"),
    GREATEST(1, ANY, "max"),
    PLUS(2, ANY, "add"),
    MINUS(2, 2, "sub"),
    TIMES(2, ANY, "mult"),
    DIVIDE(2, 3, "div"),
    INTDIV(2, 2),
    MOD(2, 2),
    NEGATE(1, 1, "minusprefix"),
    PLUSPREFIX(1, 1),
    ABS(1, 1),
    FLOOR(1, 1),
    CEIL(1, 1, "ceiling"),
    ROUNDDECIMAL(1, 2),
    TRUNCATE(1, 2),
    CAST(2, 2),
    JOINTEXT(2, 2, "||"),
    ARRAYVALUECONSTRUCTOR(0, ANY, "array");

    private final int fewestArguments;
    private final int mostArguments;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> aliases;

    Operator(int fewestArguments, int mostArguments, String... aliases) {
      this.fewestArguments = fewestArguments;
      this.mostArguments = mostArguments;
      this.aliases = List.of(aliases);
    }
  }

  private static final Map<String, Operator> BY_NAME = byName();

  private Operators() {}

  static Set<String> names() {
    return BY_NAME.keySet();
  }

  static <R> Term<R> compile(String name, List<Term<R>> arguments) {
    Operator operator = Objects.requireNonNull(BY_NAME.get(name));
    if (arguments.size() < operator.fewestArguments || arguments.size() > operator.mostArguments) {
      throw Calls.wrongArgumentCount(name, arguments.size());
    }
    return operator.compareTo(Operator.NOT) <= 0
        ? condition(operator, arguments)
        : value(operator, arguments);
  }

  private static <R> Term<R> condition(Operator operator, List<Term<R>> arguments) {
    Term<R> first = arguments.get(0);
    switch (operator) {
      case EQUALS:
        return Logic.comparison(arguments, order -> order == 0);
      case NOTEQUALS:
        return Logic.comparison(arguments, order -> order != 0);
      case GREATERTHAN:
        return Logic.comparison(arguments, order -> order > 0);
      case GREATERTHANOREQUAL:
        return Logic.comparison(arguments, order -> order >= 0);
      case LESSTHAN:
        return Logic.comparison(arguments, order -> order < 0);
      case LESSTHANOREQUAL:
        return Logic.comparison(arguments, order -> order <= 0);
      case BETWEEN:
        return Logic.between(first, arguments.get(1), arguments.get(2));
      case IN:
        return Logic.in(arguments);
      case NOTIN:
        return Logic.not(Logic.in(arguments));
      case ISNULL:
        return Logic.isNull(first);
      case ISNOTNULL:
        return Logic.not(Logic.isNull(first));
      case ISTRUE:
        return Logic.isTrue(first);
      case ISNOTTRUE:
        return Logic.not(Logic.isTrue(first));
      case ISFALSE:
        return Logic.isTrue(Logic.not(first));
      case ISNOTFALSE:
        return Logic.not(Logic.isTrue(Logic.not(first)));
      case ISDISTINCTFROM:
        return Logic.not(Logic.isSame(arguments));
      case ISNOTDISTINCTFROM:
        return Logic.isSame(arguments);
      case AND:
        return Logic.junction(arguments, false);
      case OR:
        return Logic.junction(arguments, true);
      default:
        return Logic.not(first);
    }
  }

  private static <R> Term<R> value(Operator operator, List<Term<R>> arguments) {
    switch (operator) {
      case CASE:
        return Logic.caseWhen(arguments);
      case COALESCE:
        return Logic.coalesce(arguments);
      case NULLIF:
        return Logic.caseWhen(
            List.of(condition(Operator.EQUALS, arguments), Term.constant(null), arguments.get(0)));
      case LEAST:
        return Logic.extreme(arguments, order -> order <= 0);
      case GREATEST:
        return Logic.extreme(arguments, order -> order >= 0);
      case PLUS:
        return Calculations.fold(arguments, Arithmetic::add);
      case MINUS:
        return Calculations.fold(arguments, Arithmetic::subtract);
      case TIMES:
        return Calculations.fold(arguments, Arithmetic::multiply);
      case DIVIDE:
        return Calculations.divide(arguments);
      case INTDIV:
        return Calculations.fold(arguments, Arithmetic::floorDivide);
      case MOD:
        return Calculations.fold(arguments, Arithmetic::remainder);
      case NEGATE:
        return Calculations.unary(arguments.get(0), Arithmetic::negate);
      case PLUSPREFIX:
        return Calculations.unary(arguments.get(0), number -> number);
      case ABS:
        return Calculations.unary(arguments.get(0), Arithmetic::abs);
      case FLOOR:
        return Calculations.round(arguments, RoundingMode.FLOOR);
      case CEIL:
        return Calculations.round(arguments, RoundingMode.CEILING);
      case ROUNDDECIMAL:
        return Calculations.round(arguments, RoundingMode.HALF_UP);
      case TRUNCATE:
        return Calculations.round(arguments, RoundingMode.DOWN);
      case CAST:
        return Calculations.cast(arguments.get(0), arguments.get(1));
      case JOINTEXT:
        return arguments
            .get(0)
            .combine(
                arguments.get(1),
                ColumnDataType.STRING,
                (left, right) -> Values.toText(left) + Values.toText(right));
      default:
        return new Term<>(
            ColumnDataType.OBJECT,
            row -> arguments.stream().map(term -> term.evaluate(row)).toArray());
    }
  }

  private static Map<String, Operator> byName() {
    Map<String, Operator> operators = new HashMap<>();
    for (Operator operator : Operator.values()) {
      operators.put(operator.name().toLowerCase(Locale.ROOT), operator);
      operator.aliases.forEach(alias -> operators.put(alias, operator));
    }
    return Map.copyOf(operators);
  }
}
