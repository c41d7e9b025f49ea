package org.apache.pinot.segment.local.upsert.kit.merge.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.InvalidSettingsException;
import org.apache.pinot.segment.local.upsert.kit.merge.Names;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.jspecify.annotations.Nullable;

/** The value of a {@code merge.<column>} setting as written: a name with options, or expr. */
public final class RuleSpec {
  private static final Pattern EXPRESSION = Pattern.compile("(?is)expr\\s*:(.*)");
  private static final Pattern CALL = Pattern.compile("(?s)([\\w\\s-]++)(?:\\((.*)\\))?");

  /** A bare value runs up to the next option, so that separator=, works unquoted. */
  private static final Pattern OPTION =
      Pattern.compile(
          "(?s)\\s*+([\\w-]++)\\s*+=\\s*+(?:'((?:[^']++|'')*+)'|\"([^\"]*+)\"|(.*?))"
              + "\\s*+(?:,(?=\\s*+[\\w-]++\\s*+=)|\\z)");

  public final String name;
  public final @Nullable Expression expression;

  /** Names as typed, in order; one may be repeated. */
  public final List<Map.Entry<String, String>> options;

  private RuleSpec(
      String name, @Nullable Expression expression, List<Map.Entry<String, String>> options) {
    this.name = name;
    this.expression = expression;
    this.options = List.copyOf(options);
  }

  public static RuleSpec parse(String setting, String text) {
    Matcher expression = EXPRESSION.matcher(text);
    if (expression.matches()) {
      return new RuleSpec("expr", Expression.parse(expression.group(1)), List.of());
    }
    Matcher call = CALL.matcher(text);
    if (!call.matches() || Names.fold(call.group(1)).equals("expr")) {
      throw malformed(setting, text);
    }
    String name = call.group(1).strip();
    String options = Objects.requireNonNullElse(call.group(2), "").strip();
    return new RuleSpec(name, null, parseOptions(setting, name, options));
  }

  private static List<Map.Entry<String, String>> parseOptions(
      String setting, String rule, String text) {
    List<Map.Entry<String, String>> options = new ArrayList<>();
    Matcher option = OPTION.matcher(text);
    for (int at = 0; at < text.length(); at = option.end()) {
      if (!option.region(at, text.length()).lookingAt()) {
        throw malformed(setting, rule + "(" + text + ")");
      }
      options.add(Map.entry(option.group(1), valueOf(setting, option)));
    }
    return options;
  }

  private static String valueOf(String setting, Matcher option) {
    if (option.group(2) != null) {
      return option.group(2).replace("''", "'");
    }
    if (option.group(3) != null) {
      return option.group(3);
    }
    String bare = option.group(4);
    if (bare.isEmpty() || bare.startsWith("'") || bare.startsWith("\"") || bare.matches(",.+")) {
      throw Problems.of(
          setting,
          "the value of option " + option.group(1) + " is missing or ambiguous",
          "Put it in single quotes, as in separator=', '");
    }
    return bare;
  }

  private static InvalidSettingsException malformed(String setting, String text) {
    return Problems.of(
        setting,
        "'" + StringUtils.abbreviate(text, 80) + "' is not a rule",
        "Write name, name(option=value, ...) or expr: <expression>");
  }
}
