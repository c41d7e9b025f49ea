package org.apache.pinot.segment.local.upsert.kit.transform;

import java.lang.reflect.InvocationTargetException;
import java.sql.Timestamp;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.function.FunctionInfo;
import org.apache.pinot.common.function.FunctionInvoker;
import org.apache.pinot.common.function.FunctionRegistry;
import org.apache.pinot.common.function.scalar.InternalFunctions;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/** Calls to the functions in Pinot's registry, the user's own included. */
final class Calls {
  /** Pinot marks these as deterministic, which within one query they are. */
  private static final Set<String> READ_THE_CLOCK = Set.of("now", "ago", "agomv", "sleep");

  private static final String GROOVY = "groovy";
  private static final Pattern PINOTS_OWN =
      Pattern.compile("org\\.apache\\.pinot\\.(common|core)\\.");

  private Calls() {}

  static boolean isKnown(String name) {
    return name.equals(GROOVY) || FunctionRegistry.contains(name);
  }

  static <R> Term<R> compile(String name, List<Term<R>> arguments) {
    FunctionInfo info = lookUp(name, arguments);
    FunctionInvoker invoker = new FunctionInvoker(info);
    if (!info.getMethod().isVarArgs()) {
      checkArguments(name, invoker.getParameterClasses(), arguments);
    }
    boolean takesNulls = info.hasNullableParameters();
    Body body = bodyOf(name, info, invoker, arguments);
    return new Term<>(
        Types.of(invoker.getResultClass()),
        row -> {
          @Nullable Object[] values = new Object[arguments.size()];
          for (int i = 0; i < values.length; i++) {
            values[i] = arguments.get(i).evaluate(row);
            if (values[i] == null && !takesNulls) {
              return null;
            }
          }
          return invoke(name, invoker, body, values);
        });
  }

  /** What a function does with arguments of its parameters' types. */
  private interface Body {
    @Nullable Object run(@Nullable Object[] values) throws ReflectiveOperationException;
  }

  @SuppressWarnings("NullAway") // No pattern function takes NULL.
  private static <R> Body bodyOf(
      String name, FunctionInfo info, FunctionInvoker invoker, List<Term<R>> arguments) {
    if (!PINOTS_OWN.matcher(info.getClazz().getName()).lookingAt()) {
      return invoker::invokeDirectly;
    }
    boolean isFixed = arguments.size() > 1 && arguments.get(1).constantValue() != null;
    Optional<PatternCall> pattern = PatternCall.of(name, isFixed);
    if (pattern.isPresent()) {
      return pattern.get()::invoke;
    }
    if (JsonPathCosts.appliesTo(name)) {
      return jsonPath(name, invoker, arguments.get(1).constantValue());
    }
    if (name.equals("filtermv")
        && (!isFixed
            || StringUtils.containsIgnoreCase(
                String.valueOf(arguments.get(1).constantValue()).replaceAll("'[^']*'", ""),
                "like"))) {
      throw new InvalidExpressionException(
          "one event could keep a pattern in the condition of '" + name + "' busy for ever",
          "Write the condition out, without LIKE or REGEXP_LIKE");
    }
    Costs costs = new Costs(name);
    return values -> {
      costs.check(values);
      return invoker.invokeDirectly(values);
    };
  }

  private static Body jsonPath(String name, FunctionInvoker invoker, @Nullable Object fixedPath) {
    if (fixedPath != null && JsonPathCosts.hasPattern(fixedPath.toString())) {
      throw new InvalidExpressionException(
          "one event could keep the pattern in the path of '" + name + "' busy for ever",
          "Take the value out with the path, and test it with regexpLike");
    }
    return values -> {
      JsonPathCosts.check(name, values[0], String.valueOf(values[1]));
      return invoker.invokeDirectly(values);
    };
  }

  static InvalidExpressionException groovyRefused() {
    return new InvalidExpressionException(
        "Groovy is not supported", "Write the expression with Pinot's functions");
  }

  static InvalidExpressionException wrongArgumentCount(String name, int count) {
    return new InvalidExpressionException(
        "function '"
            + name
            + "' does not take "
            + count
            + (count == 1 ? " argument" : " arguments"),
        "Check its signature in Pinot's function reference");
  }

  private static <R> FunctionInfo lookUp(String name, List<Term<R>> arguments) {
    if (name.equals(GROOVY)) {
      throw groovyRefused();
    }
    if (!isKnown(name)) {
      throw new InvalidExpressionException(
          "there is no function '" + name + "'", "Use one of Pinot's scalar functions");
    }
    ColumnDataType[] types = arguments.stream().map(Term::type).toArray(ColumnDataType[]::new);
    FunctionInfo info = FunctionRegistry.lookupFunctionInfo(name, types);
    if (info == null) {
      info = FunctionRegistry.lookupFunctionInfo(name, types.length);
    }
    if (info == null) {
      throw wrongArgumentCount(name, types.length);
    }
    if (!info.isDeterministic()
        || READ_THE_CLOCK.contains(name)
        || info.getClazz() == InternalFunctions.class) {
      throw new InvalidExpressionException(
          "function '" + name + "' would differ between replicas and replays",
          "Have the producer put the value in the event");
    }
    return info;
  }

  private static <R> void checkArguments(
      String name, Class<?>[] parameters, List<Term<R>> arguments) {
    for (int i = 0; i < parameters.length; i++) {
      ColumnDataType given = arguments.get(i).type();
      ColumnDataType wanted = Types.of(parameters[i]);
      if (!Types.canConvert(given, wanted)) {
        throw new InvalidExpressionException(
            "argument " + (i + 1) + " of '" + name + "' is " + given + ", not " + wanted,
            "Pass a value of that type");
      }
    }
  }

  private static @Nullable Object invoke(
      String name, FunctionInvoker invoker, Body body, @Nullable Object[] values) {
    Object result;
    try {
      if (invoker.getMethod().isVarArgs()) {
        result = invoker.invokeDirectly(new Object[] {values});
      } else if (convert(invoker, values)) {
        result = body.run(values);
      } else {
        return null;
      }
    } catch (EvaluationException e) {
      throw e;
    } catch (ReflectiveOperationException
        | RuntimeException
        | StackOverflowError
        | AssertionError e) {
      Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
      // The sketch library asserts what it reads, so a failed assertion comes of the event's bytes.
      boolean isAssertion = cause instanceof AssertionError;
      if (cause instanceof Error && !(cause instanceof StackOverflowError) && !isAssertion) {
        // Not the event's fault, so it must not cost the event.
        throw (Error) cause;
      }
      throw EvaluationException.failure(
          name + " failed: " + StringUtils.abbreviate(String.valueOf(cause), 200),
          isAssertion ? null : cause);
    }
    Limits.requireSize(name, (double) Limits.sizeOf(result), values);
    if (result instanceof Timestamp) {
      return ((Timestamp) result).getTime();
    }
    return result != null && result.getClass().isArray() && !(result instanceof byte[])
        ? Values.elementsOf(result)
        : result;
  }

  /** Fits values to the parameters; false when NULL meets a primitive, which cannot hold it. */
  private static boolean convert(FunctionInvoker invoker, @Nullable Object[] values) {
    Class<?>[] parameters = invoker.getParameterClasses();
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      if (value == null) {
        if (parameters[i].isPrimitive()) {
          return false;
        }
      } else if (parameters[i] == int.class || parameters[i] == Integer.class) {
        values[i] = Values.toInt(value);
      } else if (parameters[i] == long.class && value instanceof Number) {
        values[i] = Values.toLong(value);
      } else if (value instanceof Object[]) {
        // A copy, because the row still needs its own and a function may sort in place.
        Object[] elements = (Object[]) value;
        values[i] = Arrays.copyOf(elements, elements.length, Object[].class);
      }
    }
    invoker.convertTypes(values);
    return true;
  }
}
