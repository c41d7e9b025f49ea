package org.apache.pinot.segment.local.upsert.kit.transform;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * {@code CASE value WHEN ...}. Pinot's parser copies the value into every branch, so nesting would
 * take exponential time. The text is therefore rewritten as a call before Pinot sees it.
 */
final class SimpleCase {
  /** Its arguments are the value, pairs of an array of candidates and a result, and the ELSE. */
  static final String FUNCTION = "caseof";

  private static final String CANDIDATES = "arrayvalueconstructor";

  /**
   * Comments, quoted text and names after a dot are matched so that words in them are passed over.
   */
  private static final Pattern WORD =
      Pattern.compile(
          "(?s)(--[^\\n\\r]*+|//[^\\n\\r]*+|/\\*.*?\\*/)|'[^']*+'|\"[^\"]*+\"|`[^`]*+`"
              + "|(?:\\.\\s*+)?[\\p{L}_$][\\p{L}\\p{N}_$]*+|\\S");

  private SimpleCase() {}

  static String rewrite(String text) {
    List<MatchResult> words =
        WORD.matcher(text)
            .results()
            .filter(word -> word.group(1) == null)
            .collect(Collectors.toList());
    StringBuilder result = new StringBuilder();
    Deque<Boolean> isSimple = new ArrayDeque<>();
    int copied = 0;
    for (int i = 0; i < words.size(); i++) {
      String word = words.get(i).group().toUpperCase(Locale.ROOT);
      if (word.equals("CASE")) {
        isSimple.push(i + 1 < words.size() && !words.get(i + 1).group().equalsIgnoreCase("WHEN"));
      }
      String replacement = Boolean.TRUE.equals(isSimple.peek()) ? replacementOf(word) : null;
      if (replacement != null) {
        result.append(text, copied, words.get(i).start()).append(replacement);
        copied = words.get(i).end();
      }
      if (word.equals("END")) {
        isSimple.poll();
      }
    }
    return result.append(text, copied, text.length()).toString();
  }

  private static @Nullable String replacementOf(String keyword) {
    switch (keyword) {
      case "CASE":
        return " " + FUNCTION + "(";
      case "WHEN":
        return ", " + CANDIDATES + "(";
      case "THEN":
        return "),";
      case "ELSE":
        return ",";
      case "END":
        return ")";
      default:
        return null;
    }
  }

  static <R> Term<R> compile(List<Syntax> parts, Function<Syntax, Term<R>> compiler) {
    if (parts.size() < 3) {
      throw incomplete();
    }
    return compiler
        .apply(parts.get(0))
        .sharedBy(
            value -> {
              List<Term<R>> branches = new ArrayList<>();
              for (int i = 1; i < parts.size(); i++) {
                Syntax part = parts.get(i);
                boolean isWhen = i % 2 == 1 && i + 1 < parts.size();
                branches.add(
                    isWhen
                        ? Logic.equalsAny(value, candidates(part, compiler))
                        : compiler.apply(part));
              }
              return Logic.caseWhen(branches);
            });
  }

  private static <R> List<Term<R>> candidates(Syntax list, Function<Syntax, Term<R>> compiler) {
    if (!CANDIDATES.equals(list.function) || list.arguments.isEmpty()) {
      throw incomplete();
    }
    return list.arguments.stream().map(compiler).collect(Collectors.toList());
  }

  private static InvalidExpressionException incomplete() {
    return new InvalidExpressionException(
        "a CASE lacks a WHEN or a THEN", "Write CASE value WHEN ... THEN ... ELSE ... END");
  }
}
