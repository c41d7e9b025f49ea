package org.apache.pinot.segment.local.upsert.kit.transform;

import java.math.RoundingMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/** The functions that replace Pinot's own, which work in doubles or evaluate every argument. */
final class Operators<R> {
  private static final int ANY = Integer.MAX_VALUE;
  private static final Set<String> NAMES = Set.copyOf(new Operators<>().byName.keySet());

  private final Map<String, Function<List<Term<R>>, Term<R>>> byName = new HashMap<>();

  private Operators() {
    define("equals eq", 2, 2, terms -> Logic.comparison(terms, order -> order == 0));
    define("notequals ne neq", 2, 2, terms -> Logic.comparison(terms, order -> order != 0));
    define("greaterthan gt", 2, 2, terms -> Logic.comparison(terms, order -> order > 0));
    define("greaterthanorequal gte", 2, 2, terms -> Logic.comparison(terms, order -> order >= 0));
    define("lessthan lt", 2, 2, terms -> Logic.comparison(terms, order -> order < 0));
    define("lessthanorequal lte", 2, 2, terms -> Logic.comparison(terms, order -> order <= 0));
    define("between", 3, 3, terms -> Logic.between(terms.get(0), terms.get(1), terms.get(2)));
    define("in", 2, ANY, Logic::in);
    define("notin", 2, ANY, terms -> Logic.not(Logic.in(terms)));
    define("isnull", 1, 1, terms -> Logic.isNull(terms.get(0)));
    define("isnotnull", 1, 1, terms -> Logic.not(Logic.isNull(terms.get(0))));
    define("istrue", 1, 1, terms -> Logic.isTrue(terms.get(0)));
    define("isnottrue", 1, 1, terms -> Logic.not(Logic.isTrue(terms.get(0))));
    define("isfalse", 1, 1, terms -> Logic.isTrue(Logic.not(terms.get(0))));
    define("isnotfalse", 1, 1, terms -> Logic.not(Logic.isTrue(Logic.not(terms.get(0)))));
    define("isdistinctfrom", 2, 2, terms -> Logic.not(Logic.isSame(terms)));
    define("isnotdistinctfrom", 2, 2, Logic::isSame);
    define("and", 1, ANY, terms -> Logic.junction(terms, false));
    define("or", 1, ANY, terms -> Logic.junction(terms, true));
    define("not", 1, 1, terms -> Logic.not(terms.get(0)));
    define("case casewhen", 2, ANY, Logic::caseWhen);
    define("coalesce", 1, ANY, Logic::coalesce);
    define("nullif", 2, 2, terms -> Logic.nullIf(terms.get(0), terms.get(1)));
    define("least min", 1, ANY, terms -> Logic.extreme(terms, order -> order <= 0));
    define("greatest max", 1, ANY, terms -> Logic.extreme(terms, order -> order >= 0));
    define("plus add", 2, ANY, terms -> Calculations.fold(terms, Arithmetic::add));
    define("minus sub", 2, 2, terms -> Calculations.fold(terms, Arithmetic::subtract));
    define("times mult", 2, ANY, terms -> Calculations.fold(terms, Arithmetic::multiply));
    define("divide div", 2, 3, Calculations::divide);
    define("intdiv", 2, 2, terms -> Calculations.fold(terms, Arithmetic::floorDivide));
    define("mod", 2, 2, terms -> Calculations.fold(terms, Arithmetic::remainder));
    define(
        "negate minusprefix", 1, 1, terms -> Calculations.unary(terms.get(0), Arithmetic::negate));
    define("plusprefix", 1, 1, terms -> Calculations.unary(terms.get(0), number -> number));
    define("abs", 1, 1, terms -> Calculations.unary(terms.get(0), Arithmetic::abs));
    define("floor", 1, 1, terms -> Calculations.round(terms, RoundingMode.FLOOR));
    define("ceil ceiling", 1, 1, terms -> Calculations.round(terms, RoundingMode.CEILING));
    define("rounddecimal", 1, 2, terms -> Calculations.round(terms, RoundingMode.HALF_UP));
    define("truncate", 1, 2, terms -> Calculations.round(terms, RoundingMode.DOWN));
    // A user's function that had this name before the kit did keeps it.
    if (!Calls.isKnown(Debezium.DECIMAL_FUNCTION)) {
      define(Debezium.DECIMAL_FUNCTION, 2, 2, Debezium::decimal);
    }
    define("cast", 2, 2, terms -> Calculations.cast(terms.get(0), terms.get(1)));
    define("jointext ||", 2, 2, Operators::joinText);
    define("arrayvalueconstructor array", 0, ANY, Operators::array);
  }

  static Set<String> names() {
    return NAMES;
  }

  static <R> Term<R> compile(String name, List<Term<R>> arguments) {
    return Objects.requireNonNull(new Operators<R>().byName.get(name)).apply(arguments);
  }

  private void define(
      String names,
      int fewestArguments,
      int mostArguments,
      Function<List<Term<R>>, Term<R>> compiler) {
    for (String name : StringUtils.split(names)) {
      byName.put(
          name,
          terms -> {
            if (terms.size() < fewestArguments || terms.size() > mostArguments) {
              throw Calls.wrongArgumentCount(name, terms.size());
            }
            return compiler.apply(terms);
          });
    }
  }

  private static <R> Term<R> joinText(List<Term<R>> terms) {
    return terms
        .get(0)
        .combine(
            terms.get(1),
            ColumnDataType.STRING,
            (left, right) -> {
              String first = Values.toText(left);
              String second = Values.toText(right);
              Limits.requireSize("||", (double) first.length() + second.length(), first, second);
              return first + second;
            });
  }

  private static <R> Term<R> array(List<Term<R>> terms) {
    return new Term<>(
        ColumnDataType.OBJECT,
        row -> {
          @Nullable Object[] elements = new Object[terms.size()];
          double size = 0;
          for (int i = 0; i < elements.length; i++) {
            elements[i] = terms.get(i).evaluate(row);
            size += (double) Limits.sizeOf(elements[i]);
            Limits.requireSize("ARRAY", size, elements);
          }
          return elements;
        });
  }
}
