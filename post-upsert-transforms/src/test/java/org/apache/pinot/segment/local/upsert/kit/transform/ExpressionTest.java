package org.apache.pinot.segment.local.upsert.kit.transform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExpressionTest {
  private final Map<String, Term<Object>> columns = new HashMap<>();

  ExpressionTest() {
    column("i", DataType.INT, 7);
    column("big", DataType.LONG, 9007199254740993L);
    column("top", DataType.LONG, Long.MAX_VALUE);
    column("f", DataType.FLOAT, 0.1f);
    column("d", DataType.DOUBLE, 0.1);
    column("money", DataType.BIG_DECIMAL, new BigDecimal("12345678901234567890.10"));
    column("s", DataType.STRING, "CLOSED");
    column("digits", DataType.STRING, "10");
    column("doc", DataType.JSON, "{\"a\":{\"b\":5},\"tags\":[\"x\",\"y\"]}");
    column("yes", DataType.BOOLEAN, 1);
    column("stamp", DataType.TIMESTAMP, 1700000000000L);
    column("raw", DataType.BYTES, new byte[] {(byte) 0xff});
    column("nothing", DataType.INT, null);
    column("tags", DataType.STRING, new Object[] {"b", "a"});
    column("sizes", DataType.INT, new Integer[] {1, 2});
    column("prev.s", DataType.STRING, "OPEN");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "s != 'OPEN'",
        "s <> prev.s",
        "digits < '9'",
        "big > 9007199254740992",
        "big + 2 = 9007199254740995",
        "big <> CAST(big AS DOUBLE)",
        "top < 9223372036854775808",
        "money + 0.2 = 12345678901234567890.3",
        "money > 12345678901234567890.09999999999",
        "f = 0.1 AND d = 0.1",
        "i = '7' AND i <> '7.5'",
        "i / 2 = 3.5",
        "s IN ('OPEN', 'CLOSED')",
        "i NOT IN (1, 2)",
        "i IN (NULL, 7)",
        "i BETWEEN 7 AND 8 AND i NOT BETWEEN 1 AND 2",
        "nothing IS NULL AND i IS NOT NULL",
        "nothing = 1 OR yes",
        "NOT (nothing = 1 AND FALSE)",
        "(nothing = 1) IS NOT TRUE AND (i = 1) IS FALSE",
        "nothing IS DISTINCT FROM i AND nothing IS NOT DISTINCT FROM NULL",
        "yes AND yes = TRUE AND yes = 'true'",
        "stamp > '2023-01-01T00:00:00Z' AND stamp - 1 < stamp",
        "raw > '7f'",
        "s LIKE 'CL%' AND s NOT LIKE '%X'",
        "regexp_like(s, '^C')",
        "arrayContainsString(tags, 'a')",
        "greater_than(i, 1)",
        "isNaN(0 / 0) = 1",
        "debeziumDecimal('A+k=', 2) = 10.01 AND debezium_decimal(raw, 3) = -0.001",
        "debeziumDecimal('AQAAAAAAAAAAAQ==', 1) = 472236648286964521369.7",
        "debeziumDecimal(NULL, 2) IS NULL",
        "debeziumDecimal('{\"scale\":3,\"value\":\"fQ==\"}', 2) = 0.125",
        "(0 / 0 > 1) IS NULL AND (sqrt(-1) <= 1) IS NULL",
        "s <> '92233720368547758071 $1'"
      })
  void conditionsFollowTheSchemasTypes(String text) {
    assertThat(evaluate(text)).isEqualTo(true);
    assertThat(evaluate("NOT (" + text + ")")).isEqualTo(false);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      value = {
        "plus(i, 3); 10",
        "big * 2 - 1; 18014398509481985",
        "big / 1; 9007199254740993",
        "big + i / 7; 9007199254740994",
        "i / 10 * 1000000000000000001; 700000000000000000.7",
        "greatest(0 / 0, i); 7",
        "big * 1.5; 13510798882111489.5",
        "big % 10; 3",
        "intDiv(-big, 2); -4503599627370497",
        "abs(-big); 9007199254740993",
        "greatest(big, nothing, 1); 9007199254740993",
        "least(s, 'Z'); CLOSED",
        "money * 2; 24691357802469135780.20",
        "money / 2; 6172839450617283945.05",
        "floor(money); 12345678901234567890",
        "ceil(d); 1.0",
        "roundDecimal(2.675, 2); 2.68",
        "truncate(big, -3); 9007199254740000",
        "i / 0; Infinity",
        "divide(i, 0, -1); -1",
        "CASE WHEN i > 9 THEN 'a' WHEN i > 5 THEN 'b' ELSE 'c' END; b",
        "CASE s WHEN 'CLOSED' THEN 1 END; 1",
        "CASE WHEN i = 7 THEN 0 ELSE top + 1 END; 0",
        "coalesce(nothing, i, top + 1); 7",
        "CAST(digits AS bigint) + 1; 11",
        "CAST(-7.9 AS INT); -7",
        "CAST(yes AS VARCHAR); true",
        "s || '-' || i; CLOSED-7",
        "concat(lower(s), upper(prev.s), '/'); closed/OPEN",
        "trim(' a '); a",
        "substr(s, i - 5); OSED",
        "jsonPathLong(doc, '$.a.b') + 1; 6",
        "jsonPath(doc, '$.a.b') * 2; 10",
        "jsonPathString(doc, '$.z', 'none'); none",
        "arrayLength(tags) + arraySumInt(sizes); 5",
        "arraySortString(tags); [\"a\",\"b\"]",
        "ARRAY[i, 2]; [7,2]",
        "toDateTime(stamp, 'yyyy-MM-dd'); 2023-11-14",
        "toEpochDays(stamp); 19675"
      })
  void calculationsAreExact(String text, String expected) {
    assertThat(Values.toText(evaluate(text))).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "nothing + 1",
        "nothing = nothing",
        "NOT nothing = 1",
        "i NOT IN (1, NULL)",
        "nothing = 1 AND yes",
        "sqrt(nothing)",
        "nullif(i, 7)",
        "CASE WHEN nothing > 1 THEN 1 END",
        "jsonPathLong(doc, '$.z', nothing)"
      })
  void nullInGivesNullOut(String text) {
    assertThat(evaluate(text)).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "top + 1",
        "top * 2",
        "-top - 2",
        "CAST(big AS INT)",
        "CAST(money AS LONG)",
        "substr(s, big)",
        "money + CAST(concat(digits, 'e999999999') AS DECIMAL)"
      })
  void numbersNeverWrapAround(String text) {
    assertThat(catchThrowableOfType(EvaluationException.class, () -> evaluate(text)).isOverflow())
        .isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      value = {
        "money / 0; division by zero",
        "i % 0; division by zero",
        "CAST(s AS INT); 'CLOSED' cannot be read as a number",
        "fromDateTime(s, 'yyyy'); fromdatetime failed"
      })
  void aFailureNamesItsCause(String text, String cause) {
    assertThatThrownBy(() -> evaluate(text))
        .isInstanceOf(EvaluationException.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      value = {
        "now(); would differ",
        "NOW() - stamp; would differ",
        "rand(); would differ",
        "ago('PT1H'); would differ",
        "reqId(s); would differ",
        "Groovy({i + 1}, i); Groovy",
        "1 + groovy('{}', 'arg0', i); Groovy",
        "i +; does not parse",
        "(SELECT 1); does not parse",
        "s = 1; compares STRING with INT",
        "tags = 'a'; compares STRING_ARRAY",
        "i = 'x'; cannot be read as a number",
        "s + 1; calculates with a value of type STRING",
        "s AND yes; condition",
        "lower(s, s); does not take 2 arguments",
        "abs(1, 2); does not take 2 arguments",
        "lower(tags); argument 1",
        "CAST(i AS MONEY); no type MONEY"
      })
  void whatIsWrongForEveryRowIsFoundBeforeAny(String text, String cause) {
    assertThatThrownBy(() -> Expression.parse(text).compile(columns::get))
        .isInstanceOf(InvalidExpressionException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void hugeExpressionsAreRefused() {
    assertThatThrownBy(() -> Expression.parse("1" + " + 1".repeat(5000)))
        .hasMessageContaining("longer than");
    assertThatThrownBy(() -> Expression.parse("1" + "+1".repeat(300)))
        .hasMessageContaining("nested");
  }

  @Test
  void anExpressionListsItsNamesAndUnknownFunctions() {
    Expression expression = Expression.parse("lowr(a) = upper(prev.b) OR \"end\" > a");
    assertThat(expression.identifiers()).containsExactly("a", "prev.b", "end");
    assertThat(expression.unknownFunctions()).containsExactly("lowr");
  }

  @Test
  void spacingAndKeywordCaseDoNotChangeTheCanonicalText() {
    String plain = Expression.parse("cast(a as int)+1 in (2)").canonicalText(name -> name);
    assertThat(Expression.parse(" CAST( a AS INT )\r\n + 1 IN (2)").canonicalText(name -> name))
        .isEqualTo(plain);
  }

  @Test
  void wholeArithmeticAgreesWithBigIntegerOrOverflows() {
    Random random = new Random(1);
    for (int round = 0; round < 5000; round++) {
      long a = random.nextLong() >> random.nextInt(64);
      long b = random.nextLong() >> random.nextInt(64);
      BigInteger exact = BigInteger.valueOf(a).multiply(BigInteger.valueOf(b));
      if (exact.bitLength() < Long.SIZE) {
        assertThat(Arithmetic.multiply(a, b)).isEqualTo(exact.longValue());
      } else {
        assertThatThrownBy(() -> Arithmetic.multiply(a, b)).isInstanceOf(EvaluationException.class);
      }
    }
  }

  private void column(String name, DataType type, Object value) {
    FieldSpec field = new DimensionFieldSpec(name, type, !(value instanceof Object[]));
    columns.put(name, Term.column(field, row -> value));
  }

  private Object evaluate(String text) {
    return Expression.parse(text).compile(columns::get).evaluate(this);
  }
}
