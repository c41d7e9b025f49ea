package org.apache.pinot.segment.local.upsert.kit.transform;

import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.utils.RegexpPatternConverterUtils;
import org.jspecify.annotations.Nullable;

/** One call of LIKE or a regexp function, with Pinot's results and a bound on its work. */
final class PatternCall {
  private static final Set<String> NAMES =
      Set.of("like", "regexplike", "regexpextract", "regexpreplace", "regexpcount", "regexpsubstr");

  private static final Pattern COUNT = Pattern.compile("\\{(?:\\d++,)?(\\d++),?\\}");
  private static final Pattern BRANCH = Pattern.compile("\\\\.|\\(\\?|([|?*])");

  /** The longest that a pattern from an event may be, with its counts written out. */
  private static final int LONGEST = 10_000;

  private final String name;
  private final boolean isFixed;

  private @Nullable String regex;
  private boolean ignoresCase;
  private @Nullable Pattern backtracking;
  private com.google.re2j.@Nullable Pattern linear;

  /** The pattern's length with its counts written out, or more. */
  private double weight;

  private long branches;

  private PatternCall(String name, boolean isFixed) {
    this.name = name;
    this.isFixed = isFixed;
  }

  /** Empty for any other function. A fixed pattern is one that the table's config gives. */
  static Optional<PatternCall> of(String function, boolean isFixed) {
    String name = function.replaceFirst("var$", "");
    return NAMES.contains(name) ? Optional.of(new PatternCall(name, isFixed)) : Optional.empty();
  }

  /** The arguments have the types of Pinot's function. */
  @Nullable Object invoke(Object[] arguments) {
    String text = (String) arguments[0];
    String given = (String) arguments[1];
    switch (name) {
      case "like":
        return finds(text, RegexpPatternConverterUtils.likeToRegexpLike(given), true);
      case "regexplike":
        return finds(
            text, given, RegexpPatternConverterUtils.isCaseInsensitive(optional(arguments, 2, "")));
      case "regexpcount":
        return (int) matcher(text, given, false).results().count();
      case "regexpsubstr":
        return extract(matcher(text, given, false), 0, null);
      case "regexpextract":
        return extract(
            matcher(text, given, false), optional(arguments, 2, 0), optional(arguments, 3, ""));
      default:
        Matcher matcher = matcher(text, given, optional(arguments, 5, "").equals("i"));
        matcher.region(optional(arguments, 3, 0), text.length());
        int occurrence = optional(arguments, 4, -1);
        return occurrence < 0
            ? replaceAll(matcher, text, (String) arguments[2])
            : replaceOne(matcher, text, (String) arguments[2], occurrence);
    }
  }

  private boolean finds(String text, String pattern, boolean anyCase) {
    compile(pattern, anyCase);
    if (linear == null) {
      return matcher(text, pattern, anyCase).find();
    }
    if (!isFixed) {
      Limits.requireSteps(name, weight * text.length());
    }
    return linear.matcher(text).find();
  }

  private Matcher matcher(String text, String pattern, boolean anyCase) {
    compile(pattern, anyCase);
    if (!isFixed) {
      // Empty branches can be tried in every combination without a character being read.
      Limits.requireSteps(name, Math.pow(2, (double) branches) * (text.length() + 1));
    }
    return Objects.requireNonNull(backtracking).matcher(new MeteredText(name, text));
  }

  private void compile(String pattern, boolean anyCase) {
    if (pattern.equals(regex) && anyCase == ignoresCase) {
      return;
    }
    double written = pattern.length();
    Matcher count = COUNT.matcher(pattern);
    while (count.find()) {
      written *= Math.max(1, Double.parseDouble(count.group(1)));
    }
    if (!isFixed && written > LONGEST) {
      throw EvaluationException.tooLong(
          "the pattern for "
              + name
              + " is longer than "
              + LONGEST
              + " with its counts written out");
    }
    boolean isTest = name.endsWith("like");
    // Pinot's tests fold the case of all letters, and its replacements that of ASCII ones.
    int folding = Pattern.CASE_INSENSITIVE | (isTest ? Pattern.UNICODE_CASE : 0);
    backtracking = Pattern.compile(pattern, anyCase ? folding : 0);
    linear = isTest && written <= LONGEST ? LinearPattern.of(pattern, anyCase).orElse(null) : null;
    weight = written;
    branches = BRANCH.matcher(pattern).results().filter(each -> each.group(1) != null).count();
    regex = pattern;
    ignoresCase = anyCase;
  }

  private static @Nullable String extract(Matcher matcher, int group, @Nullable String otherwise) {
    return matcher.find() && group <= matcher.groupCount() ? matcher.group(group) : otherwise;
  }

  private String replaceAll(Matcher matcher, String text, String replacement) {
    double references = StringUtils.countMatches(replacement, '$');
    StringBuilder result = new StringBuilder();
    while (matcher.find()) {
      Limits.requireSize(
          name, result.length() + references * (matcher.end() - matcher.start()), text);
      matcher.appendReplacement(result, replacement);
    }
    return matcher.appendTail(result).toString();
  }

  private static String replaceOne(
      Matcher matcher, String text, String replacement, int occurrence) {
    return matcher
        .results()
        .skip(occurrence)
        .findFirst()
        .map(match -> text.substring(0, match.start()) + replacement + text.substring(match.end()))
        .orElse(text);
  }

  @SuppressWarnings("unchecked") // The fallback has the parameter's type.
  private static <T> T optional(Object[] arguments, int position, T fallback) {
    return position < arguments.length ? (T) arguments[position] : fallback;
  }
}
