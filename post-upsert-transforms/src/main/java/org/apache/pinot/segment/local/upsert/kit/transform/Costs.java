package org.apache.pinot.segment.local.upsert.kit.transform;

import java.util.HashMap;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Foresees what those of Pinot's functions would cost that a few bytes can keep busy. */
final class Costs {
  /** The arguments of one call, converted to the function's parameters. */
  private static final class Call {
    private final @Nullable Object[] values;

    Call(@Nullable Object[] values) {
      this.values = values;
    }

    double size(int argument) {
      return argument < values.length ? (double) Limits.sizeOf(values[argument]) : 0;
    }

    double number(int argument) {
      Object value = argument < values.length ? values[argument] : null;
      return value instanceof Number ? ((Number) value).doubleValue() : 0;
    }

    double last() {
      return number(values.length - 1);
    }

    boolean has(int argument) {
      return argument < values.length;
    }
  }

  /** A search compares many characters in one step. */
  private static final double CHARACTERS_A_STEP = 32;

  private static final Map<String, ToDoubleFunction<Call>> SIZES = new HashMap<>();
  private static final Map<String, ToDoubleFunction<Call>> STEPS = new HashMap<>();

  static {
    define(SIZES, "lpad rpad", call -> call.number(1));
    define(SIZES, "space", call -> call.number(0));
    define(SIZES, "encodegeohash", call -> call.number(2));
    define(SIZES, "repeat", call -> (call.size(0) + call.size(1)) * call.last());
    define(SIZES, "replace", Costs::replaced);
    define(SIZES, "arraytostring", Costs::joined);
    define(SIZES, "prefixes prefixeswithprefix suffixes suffixeswithsuffix", Costs::affixes);
    define(
        SIZES,
        "uniquengrams generateuniquengrams uniquengramsmv generateuniquengramsmv",
        Costs::ngrams);
    define(
        SIZES,
        "generateintarray generatelongarray generatefloatarray generatedoublearray",
        call -> Limits.ELEMENT * Math.abs((call.number(1) - call.number(0)) / call.number(2)));
    define(SIZES, "griddisk", call -> 3 * Limits.ELEMENT * Math.pow(call.number(1), 2));
    define(
        SIZES,
        "urlhierarchy urlpathhierarchy",
        call -> call.size(0) / 2 * StringUtils.countMatches((String) call.values[0], '/'));
    define(SIZES, "levenshteindistance", call -> call.size(0) * call.size(1));
    define(SIZES, "tohll toull tocpcsketch", call -> Math.pow(2, call.number(1)));
    define(SIZES, "tointegersumtuplesketch", call -> Math.pow(2, call.number(2)));
    define(
        STEPS,
        "contains strpos strrpos replace remove split stringtoarray splitpart substringindex"
            + " translate",
        call -> call.size(0) * call.size(1) / CHARACTERS_A_STEP);
    define(STEPS, "trim", call -> call.size(1) * call.size(2) / CHARACTERS_A_STEP);
  }

  private final String function;
  private final boolean readsSketches;
  private final @Nullable ToDoubleFunction<Call> size;
  private final @Nullable ToDoubleFunction<Call> steps;

  Costs(String function) {
    this.function = function;
    readsSketches = SketchCosts.appliesTo(function);
    size = SIZES.get(function);
    steps = STEPS.get(function);
  }

  /** Refuses a call that would pass the limits. */
  void check(@Nullable Object[] arguments) {
    if (readsSketches) {
      SketchCosts.check(function, arguments);
    } else if (GeometryCosts.appliesTo(function)) {
      GeometryCosts.check(function, arguments);
    }
    if (steps != null) {
      Limits.requireSteps(function, steps.applyAsDouble(new Call(arguments)));
    }
    if (size != null) {
      Limits.requireSize(function, size.applyAsDouble(new Call(arguments)), arguments);
    }
  }

  private static void define(
      Map<String, ToDoubleFunction<Call>> costs, String names, ToDoubleFunction<Call> cost) {
    for (String name : StringUtils.split(names)) {
      costs.put(name, cost);
    }
  }

  private static double replaced(Call call) {
    double growth = call.size(2) - call.size(1);
    return growth <= 0
        ? 0
        : call.size(0)
            + growth * StringUtils.countMatches((String) call.values[0], (String) call.values[1]);
  }

  private static double joined(Call call) {
    return call.size(0)
        + ArrayUtils.getLength(call.values[0]) * (call.size(1) + call.size(2) - Limits.ELEMENT);
  }

  private static double affixes(Call call) {
    double count = Math.max(0, Math.min(call.size(0), call.number(1)));
    return count * (count / 2 + Limits.ELEMENT + call.size(2));
  }

  private static double ngrams(Call call) {
    double longest = Math.min(call.last(), call.size(0));
    double lengths = call.has(2) ? Math.max(0, longest - Math.max(0, call.number(1)) + 1) : 1;
    return lengths * call.size(0) * (longest + Limits.ELEMENT);
  }
}
