package org.apache.pinot.segment.local.upsert.kit.transform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pinot.common.function.scalar.regexp.RegexpExtractVarFunctions;
import org.apache.pinot.common.function.scalar.regexp.RegexpLikeVarFunctions;
import org.apache.pinot.common.function.scalar.regexp.RegexpReplaceVarFunctions;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No expression and no event takes long or builds much. Work is counted, not timed. */
class BoundedWorkTest {
  private static final String LOG = "error timeout ".repeat(3000);

  private final Map<String, Object> row = new HashMap<>(Map.of("n", 1, "s", "7", "p", ""));
  private int reads;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "nullif(%s, 5)",
        "CASE %s WHEN 0 THEN 0 WHEN 2, 3 THEN 2 ELSE 1 END",
        "CASE WHEN %s IN (7, 8, 1) THEN 1 END",
        "CAST(%s BETWEEN 0 AND 2 AS INT)",
        "CAST(%s IS DISTINCT FROM 5 AS INT)",
        "divide(1, %s, 0)"
      })
  void nestingReadsTheInnermostValueOnce(String layer) {
    String text = "n";
    for (int depth = 0; depth < 60; depth++) {
      text = String.format(layer, text);
    }

    assertThat(Values.toLong(evaluate(text))).isEqualTo(1);
    assertThat(reads).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      value = {
        "case n when 1 then 'when' else 'end' end|when",
        "CASE s WHEN '6', '7' THEN 'low' END|low",
        "CASE n WHEN 2 THEN 'a' END|",
        "CASE NULL WHEN NULL THEN 'a' ELSE 'b' END|b",
        "CASE(n + 1) WHEN 2 THEN CASE WHEN n = 1 THEN 'in' ELSE 'x' END ELSE 'y' END|in",
        "CASE /* of end */ WHEN n = 1 THEN CASE n WHEN 1 THEN 'deep' END END|deep",
        "CASE n WHEN 1 THEN prev.\"end\" END|7"
      })
  void aCaseOnAValueChoosesItsBranch(String text, String expected) {
    row.put("prev.end", "7");

    assertThat(evaluate(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"CASE n END", "CASE n WHEN 1 END", "CASE n ELSE 1 END", "CASE n WHEN 1 THEN 2"})
  void anIncompleteCaseIsAMistake(String text) {
    assertThatThrownBy(() -> evaluate(text)).isInstanceOf(InvalidExpressionException.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "lpad(s, n, '0')",
        "rpad(s, n, '0')",
        "repeat(s, n)",
        "repeat('', s, n)",
        "generateIntArray(1, n, 1)",
        "replace(s, 'e', s)",
        "regexpReplace(s, 'e', s)",
        "prefixes(s, n)",
        "uniqueNgrams(s, 1, n)",
        "arrayToString(split(s, ' '), s)",
        "levenshteinDistance(s, s)",
        "toHLL(s, 30)",
        "gridDisk(617700169958293503, n)",
        "urlHierarchy('http://example.org/' || repeat('a/', 100000))",
        "lpad(s, 9000000, '0') || lpad(s, 9000000, '0')",
        "toBase64(toUtf8(lpad(s, 16000000, '0')))"
      })
  void anOversizedResultIsRefused(String text) {
    row.putAll(Map.of("s", LOG, "n", Integer.MAX_VALUE));

    assertThat(failureOf(text).isTooLong()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jsonPathString(s, '$..a..a', '')",
        "jsonPath(jsonStringToMap(s), '$..a..a')",
        "jsonPathArray(s, p)",
        "jsonExtractKey('{\"' || repeat('k', 40000) || '\":[' || repeat('1,', 100000) || '1]}', '')"
      })
  void aJsonPathThatMultipliesItsDocumentIsRefused(String text) {
    row.put("s", "{\"a\":".repeat(500) + '"' + "x".repeat(2000) + '"' + "}".repeat(500));
    row.put("p", "$" + "['a','a']".repeat(40));
    assertThat(failureOf(text).isTooLong()).isTrue();
  }

  @Test
  void anOrdinaryJsonPathOverALargeDocumentHasItsAnswer() {
    row.put(
        "s",
        "{\"items\":[" + "{\"sku\":\"a\",\"n\":1},".repeat(30_000) + "{\"sku\":\"=~\",\"n\":2}]}");
    assertThat(evaluate("jsonPathString(s, '$..[?(@.sku == \"=~\")].n')")).isEqualTo("[2]");
    assertThat(evaluate("jsonPathString('no json', '$..n', 'none')")).isEqualTo("none");
  }

  @Test
  void aPatternInAJsonPathIsAMistakeOrRefusesItsEvent() {
    row.putAll(Map.of("s", "[]", "p", "$[?(@ =~ /(a+)+b/)]"));
    assertThat(failureOf("jsonPath(s, p)")).hasMessageContaining("pattern");
    assertThatThrownBy(() -> evaluate("jsonPath(s, '$[?(@ =~ /(a+)+b/)]')"))
        .isInstanceOf(InvalidExpressionException.class);
  }

  @Test
  void aResultMayBeAsLargeAsItsArgument() {
    row.put("s", "A".repeat(17 << 20));

    assertThat(evaluate("length(lower(s))")).isEqualTo(17 << 20);
  }

  @Test
  void aTestForAPatternHasAnAnswerHoweverMuchItWouldBacktrack() {
    row.putAll(Map.of("s", LOG, "p", "%ERROR%timeout%db%"));

    assertThat(evaluate("s LIKE '%error%timeout%db%'")).isEqualTo(false);
    assertThat(evaluate("(s || 'db') LIKE p")).isEqualTo(true);
    assertThat(evaluate("regexpLike(s, '(\\w+\\s*)+!$')")).isEqualTo(false);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "regexpExtract(s, 'error.*timeout.*db')",
        "regexpLike(s, '(error).*timeout.*\\1db')",
        "regexpReplace('x', p, '')"
      })
  void backtrackingStopsAtTheStepLimit(String text) {
    row.putAll(Map.of("s", LOG, "p", "(|)".repeat(60) + "(?!)"));

    assertThat(failureOf(text)).hasMessageContaining("steps");
  }

  @Test
  void aPatternFromAnEventMayNotBeHugeWithItsCountsWrittenOut() {
    row.put("p", "((a{1000}){1000}){1000}");

    assertThat(failureOf("regexpLike(s, p)").isTooLong()).isTrue();
  }

  @Test
  void patternsGivePinotsResultsAndFollowTheirColumn() {
    Random random = new Random(1);
    Term<Object> like = compile("s LIKE p");
    Term<Object> found = compile("regexpLike(s, p)");
    Term<Object> anyCase = compile("regexpLike(s, p, 'i')");
    Term<Object> extract = compile("regexpExtract(s, p, 1, 'none')");
    Term<Object> replace = compile("regexpReplace(s, p, '<$0>')");
    Term<Object> second = compile("regexpReplace(s, p, '$', 0, 1, 'i')");
    RegexpReplaceVarFunctions pinot = new RegexpReplaceVarFunctions();
    for (int round = 0; round < 4000; round++) {
      String text =
          draw(
              random,
              6,
              "a",
              "A",
              "b",
              "k",
              "K",
              "İ",
              "é",
              "É",
              "\n",
              String.valueOf((char) 0x2028),
              " ",
              "%",
              "😀");
      String wildcards =
          draw(random, 4, "a", "i", "K", "é", "%", "%", "_", "\\%", ".", "$", "[", "\\_");
      row.putAll(Map.of("s", text, "p", wildcards));
      assertThat(like.evaluate(this))
          .as(row.toString())
          .isEqualTo(RegexpLikeVarFunctions.likeVar(text, wildcards));

      String regex =
          draw(random, 1, "^", "(?i)")
              + draw(
                  random, 3, "a", "k+", "é?", ".", ".*", "(a|B)", "(?:b)*", "[^a]", "[\\s%]",
                  "[a-k]", "\\s", "\\S", "\\w", "\\b", "a{1,2}", "|")
              + draw(random, 1, "$");
      row.put("p", regex);
      assertThat(
              Stream.of(found, anyCase, extract, replace, second).map(term -> term.evaluate(this)))
          .as(row.toString())
          .containsExactly(
              RegexpLikeVarFunctions.regexpLikeVar(text, regex),
              RegexpLikeVarFunctions.regexpLikeVar(text, regex, "i"),
              RegexpExtractVarFunctions.regexpExtractVar(text, regex, 1, "none"),
              pinot.regexpReplaceVar(text, regex, "<$0>"),
              pinot.regexpReplaceVar(text, regex, "$", 0, 1, "i"));
    }
  }

  private static String draw(Random random, int most, String... pieces) {
    return random
        .ints(random.nextInt(most + 1), 0, pieces.length)
        .mapToObj(i -> pieces[i])
        .collect(Collectors.joining());
  }

  private EvaluationException failureOf(String text) {
    return catchThrowableOfType(EvaluationException.class, () -> evaluate(text));
  }

  private Object evaluate(String text) {
    return compile(text).evaluate(this);
  }

  private Term<Object> compile(String text) {
    return Expression.parse(text)
        .compile(
            name ->
                Term.column(
                    new DimensionFieldSpec(
                        name, name.equals("n") ? DataType.INT : DataType.STRING, true),
                    unused -> {
                      reads++;
                      return row.get(name);
                    }));
  }
}
