package org.apache.pinot.segment.local.upsert.kit.transform;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.CharUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a Java pattern for RE2J, which matches in linear time, so that it finds a match in the
 * same texts. It takes only the syntax that it can carry over exactly.
 */
final class LinearPattern {
  /** Java ends a line at any of these, and RE2J only at the first. */
  private static final String LINE_ENDS = "\\n\\r\\x{85}\\x{2028}\\x{2029}";

  private static final String SPACES = "\\t\\n\\x0B\\f\\r ";
  private static final String IGNORE_CASE = "(?i)";

  /** Java takes these for one letter, and RE2J does not. */
  private static final List<String> LETTERS_I = List.of("i", "I", "İ", "ı");

  /** An escape, a plain class, a count, a group's start, or any other character. */
  private static final Pattern PIECE =
      Pattern.compile(
          "(?s)\\\\.|\\[\\^?+(?:[^\\[\\]\\\\&]|\\\\[\\p{Punct}dwstnr])++\\]|\\{\\d++(?:,\\d*+)?\\}|\\(\\?:?|.");

  private static final Pattern SAME_ESCAPE = Pattern.compile("\\\\[\\p{Punct} dDwWtnrf]");
  private static final Pattern ESCAPE = Pattern.compile("\\\\.");

  private LinearPattern() {}

  static Optional<com.google.re2j.Pattern> of(String regex, boolean ignoresCase) {
    boolean folds = !ignoresCase && regex.startsWith(IGNORE_CASE);
    String rest = regex.startsWith(IGNORE_CASE) ? regex.substring(IGNORE_CASE.length()) : regex;
    StringBuilder linear = new StringBuilder();
    Matcher piece = PIECE.matcher(rest);
    while (piece.find()) {
      String same =
          ignoresCase && LETTERS_I.contains(piece.group())
              ? "[" + String.join("", LETTERS_I) + "]"
              : rewrite(piece.group(), folds, ignoresCase || folds, piece.end() == rest.length());
      if (same == null) {
        return Optional.empty();
      }
      linear.append(same);
    }
    try {
      return Optional.of(
          com.google.re2j.Pattern.compile(
              linear.toString(), ignoresCase ? com.google.re2j.Pattern.CASE_INSENSITIVE : 0));
    } catch (com.google.re2j.PatternSyntaxException onlyJavaHasIt) {
      return Optional.empty();
    }
  }

  private static @Nullable String rewrite(
      String piece, boolean folds, boolean anyCase, boolean isLast) {
    char first = piece.charAt(0);
    switch (first) {
      case '.':
        return "[^" + LINE_ENDS + "]";
      case '$':
        return isLast ? "(?:\\r\\n|[" + LINE_ENDS + "])?\\z" : null;
      case '(':
        return piece.equals("(?") ? null : piece;
      case '[':
        return rewriteClass(piece, anyCase);
      case '\\':
        return rewriteEscape(piece);
      default:
        // On its own, (?i) folds the case of ASCII letters only.
        return folds && CharUtils.isAsciiAlpha(first)
            ? "[" + piece + StringUtils.swapCase(piece) + "]"
            : piece;
    }
  }

  private static @Nullable String rewriteEscape(String escape) {
    if (escape.equalsIgnoreCase("\\s")) {
      return (escape.equals("\\s") ? "[" : "[^") + SPACES + "]";
    }
    return SAME_ESCAPE.matcher(escape).matches() ? escape : null;
  }

  private static @Nullable String rewriteClass(String members, boolean anyCase) {
    String plain = ESCAPE.matcher(members).replaceAll("").replace("0-9", "");
    boolean mayHaveLetters = plain.contains("-") || plain.chars().anyMatch(Character::isLetter);
    if (members.length() == 1 || (anyCase && mayHaveLetters)) {
      return null;
    }
    return ESCAPE
        .matcher(members)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(escape.group().equals("\\s") ? SPACES : escape.group()));
  }
}
