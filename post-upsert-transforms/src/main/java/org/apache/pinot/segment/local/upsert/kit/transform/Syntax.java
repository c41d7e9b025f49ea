package org.apache.pinot.segment.local.upsert.kit.transform;

import com.google.common.base.Throwables;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.utils.request.RequestUtils;
import org.apache.pinot.sql.parsers.CalciteSqlParser;
import org.jspecify.annotations.Nullable;

/** One immutable node of a parsed expression: a literal, a name or a call. */
final class Syntax {
  private static final int MAX_LENGTH = 10_000;
  private static final int MAX_DEPTH = 200;

  /** Quoted text and words are matched only so that digits inside them are passed over. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "'[^']*+'|\"[^\"]*+\"|[\\p{L}_$][\\p{L}\\p{N}_$]*+"
              + "|((?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][-+]?\\d++)?)");

  final @Nullable Object literal;
  final @Nullable String identifier;

  /** In lower case and without underscores, as Pinot looks functions up. */
  final @Nullable String function;

  final List<Syntax> arguments;

  private Syntax(
      @Nullable Object literal,
      @Nullable String identifier,
      @Nullable String function,
      List<Syntax> arguments) {
    this.literal = literal;
    this.identifier = identifier;
    this.function = function;
    this.arguments = List.copyOf(arguments);
  }

  static Syntax parse(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new InvalidExpressionException(
          "the expression is longer than " + MAX_LENGTH + " characters", "Shorten it");
    }
    if (text.strip().toLowerCase(Locale.ROOT).matches("(?s)groovy\\s*\\(.*")) {
      throw Calls.groovyRefused();
    }
    try {
      return of(
          CalciteSqlParser.compileToExpression(SimpleCase.rewrite(protectLongNumbers(text))), 0);
    } catch (InvalidExpressionException e) {
      throw e;
    } catch (RuntimeException | StackOverflowError e) {
      String reason = String.valueOf(Throwables.getRootCause(e).getMessage());
      throw new InvalidExpressionException(
          "the expression does not parse ("
              + StringUtils.abbreviate(reason.lines().findFirst().orElse(""), 200)
              + ")",
          "Use Pinot's SQL syntax, with text in single quotes and a column that is named like an"
              + " SQL keyword in double quotes");
    }
  }

  /** This node and all below it. */
  Stream<Syntax> nodes() {
    return Stream.concat(Stream.of(this), arguments.stream().flatMap(Syntax::nodes));
  }

  String render(UnaryOperator<String> names) {
    if (identifier != null) {
      return names.apply(identifier);
    }
    if (function != null) {
      return arguments.stream()
          .map(argument -> argument.render(names))
          .collect(Collectors.joining(",", function + "(", ")"));
    }
    return literal instanceof String
        ? "'" + ((String) literal).replace("'", "''") + "'"
        : String.valueOf(literal);
  }

  /** Pinot's parser wraps long integers around and rounds long decimals to a double. */
  private static String protectLongNumbers(String text) {
    return TOKEN
        .matcher(text)
        .replaceAll(
            token ->
                token.group(1) != null && !survivesParser(token.group())
                    ? "CAST('" + token.group() + "' AS BIG_DECIMAL)"
                    : Matcher.quoteReplacement(token.group()));
  }

  private static boolean survivesParser(String number) {
    BigDecimal exact = new BigDecimal(number);
    if (StringUtils.isNumeric(StringUtils.stripEnd(number, "."))) {
      return exact.toBigInteger().bitLength() < Long.SIZE;
    }
    double rounded = exact.doubleValue();
    return Double.isFinite(rounded) && BigDecimal.valueOf(rounded).compareTo(exact) == 0;
  }

  private static Syntax of(org.apache.pinot.common.request.Expression node, int depth) {
    if (depth > MAX_DEPTH) {
      throw new InvalidExpressionException(
          "the expression is nested more than " + MAX_DEPTH + " deep", "Simplify it");
    }
    if (node.isSetIdentifier()) {
      return new Syntax(null, node.getIdentifier().getName(), null, List.of());
    }
    if (node.isSetLiteral()) {
      Object value = RequestUtils.getLiteralValue(node.getLiteral());
      Object exact = value instanceof Double ? Values.toDecimal(value) : value;
      return new Syntax(exact, null, null, List.of());
    }
    var call = Objects.requireNonNull(node.getFunctionCall());
    String name =
        Objects.requireNonNull(call.getOperator()).replace("_", "").toLowerCase(Locale.ROOT);
    List<Syntax> arguments = new ArrayList<>();
    Objects.requireNonNull(call.getOperands())
        .forEach(operand -> arguments.add(of(operand, depth + 1)));
    if (name.equals("cast") && arguments.size() == 2) {
      String type = String.valueOf(arguments.get(1).literal).toUpperCase(Locale.ROOT);
      arguments.set(1, new Syntax(type, null, null, List.of()));
    }
    return new Syntax(null, null, name, arguments);
  }
}
