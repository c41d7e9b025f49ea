package org.apache.pinot.segment.local.upsert.kit.merge.settings;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.InvalidSettingsException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.Names;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.Replacement;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.Rules;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.jspecify.annotations.Nullable;

/** The value of a {@code merge.<column>} setting. Exactly one of its three forms is present. */
public final class RuleSpec {
  private static final Pattern EXPRESSION = Pattern.compile("(?is)expr\\s*:(.*)");
  private static final Pattern CALL = Pattern.compile("(?s)([\\w\\s-]++)(?:\\((.*)\\))?");

  /** A bare value runs up to the next option, so that separator=, works unquoted. */
  private static final Pattern OPTION =
      Pattern.compile(
          "(?s)\\s*+([\\w-]++)\\s*+=\\s*+(?:'((?:[^']++|'')*+)'|\"([^\"]*+)\"|(.*?))"
              + "\\s*+(?:,(?=\\s*+[\\w-]++\\s*+=)|\\z)");

  public final @Nullable Replacement replacement;
  public final @Nullable MergeRule rule;
  public final @Nullable Expression expression;
  public final Map<String, String> options;

  private RuleSpec(
      @Nullable Replacement replacement,
      @Nullable MergeRule rule,
      @Nullable Expression expression,
      Map<String, String> options) {
    this.replacement = replacement;
    this.rule = rule;
    this.expression = expression;
    this.options = Map.copyOf(options);
  }

  public static RuleSpec parse(String setting, String text) {
    Matcher expression = EXPRESSION.matcher(text);
    if (expression.matches()) {
      return new RuleSpec(null, null, Expression.parse(expression.group(1)), Map.of());
    }
    Matcher call = CALL.matcher(text);
    if (!call.matches() || Names.fold(call.group(1)).equals("expr")) {
      throw malformed(setting, text);
    }
    String name = call.group(1).strip();
    String options = Objects.requireNonNullElse(call.group(2), "").strip();
    Optional<Replacement> replacement = Replacement.named(name);
    if (replacement.isPresent()) {
      return new RuleSpec(
          replacement.get(), null, null, parseOptions(setting, name, options, Set.of()));
    }
    MergeRule rule = Rules.find(setting, name);
    return new RuleSpec(null, rule, null, parseOptions(setting, name, options, rule.options()));
  }

  private static Map<String, String> parseOptions(
      String setting, String rule, String text, Set<String> known) {
    Map<String, String> options = new HashMap<>();
    Problems problems = new Problems();
    Matcher option = OPTION.matcher(text);
    for (int at = 0; at < text.length(); at = option.end()) {
      if (!option.region(at, text.length()).lookingAt()) {
        throw malformed(setting, rule + "(" + text + ")");
      }
      String typed = option.group(1);
      Optional<String> name =
          known.stream().filter(each -> Names.fold(each).equals(Names.fold(typed))).findFirst();
      if (name.isEmpty()) {
        problems.add(
            setting,
            rule + " has no option '" + typed + "'",
            known.isEmpty() ? "Remove it" : Names.suggestOrList(typed, known));
      } else if (options.put(name.get(), valueOf(setting, option)) != null) {
        problems.add(setting, "option " + name.get() + " is given twice", "Keep one");
      }
    }
    problems.throwIfAny();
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
