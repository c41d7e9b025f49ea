package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.pinot.segment.local.upsert.kit.merge.example.RenamedRule;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RulesTest {
  private static Object merged(String type, String rule, Object... values) {
    TestTable table = new TestTable("v " + type, "merge.v=" + rule);
    for (Object value : values) {
      table.send("ts", 1, "v", value);
    }
    return table.get("v");
  }

  private static RefusalCause refusal(String type, String rule, Object first, Object second) {
    TestTable table = new TestTable("v " + type, "merge.v=" + rule);
    table.send("ts", 1, "v", first);
    EventRefusedException e = table.refused("ts", 2, "v", second);
    assertThat(e.column()).isEqualTo("v");
    return e.refusalCause();
  }

  @Test
  void replacingRulesDifferInWhatTheyKeep() {
    assertThat(merged("INT", "overwrite", 1, 2, null)).isEqualTo(2);
    assertThat(merged("INT", "ignore", null, 1, 2)).isEqualTo(1);
    assertThat(merged("INT", "force_overwrite", 1, null)).isNull();
    assertThat(merged("STRING[]", "force_overwrite", List.of("a"), null)).isNull();
  }

  @Test
  void numbersKeepTheirType() {
    assertThat(merged("INT", "increment", 1, null, 2)).isEqualTo(3);
    assertThat(merged("LONG", "increment", 1L << 53, 1)).isEqualTo((1L << 53) + 1);
    assertThat(merged("FLOAT", "increment", 0.1f, 0.2f)).isEqualTo(0.1f + 0.2f);
    assertThat(merged("BIG_DECIMAL", "increment", "0.15", "0.15")).isEqualTo(new BigDecimal("0.3"));
    assertThat(merged("BIG_DECIMAL", "product", "1.1", "1.1")).isEqualTo(new BigDecimal("1.21"));
    assertThat(merged("DOUBLE", "product", -1.0, 0.0)).hasToString("0.0");
  }

  @Test
  void aColumnThatAllowsTrailingZerosKeepsThem() {
    TestTable table = new TestTable("v BIG_DECIMAL", "merge.v=increment");
    table.schema.getFieldSpecFor("v").setAllowTrailingZeros(true);
    table.send("ts", 1, "v", "0.10");
    table.send("ts", 2, "v", "0.20");
    assertThat(table.get("v")).hasToString("0.30");
  }

  @Test
  void overflowRefusesTheEvent() {
    assertThat(
            List.of(
                refusal("INT", "increment", Integer.MAX_VALUE, 1),
                refusal("LONG", "increment", -Long.MAX_VALUE, -2),
                refusal("INT", "product", 1 << 16, 1 << 16),
                refusal("DOUBLE", "product", Double.POSITIVE_INFINITY, 0.0),
                refusal("BIG_DECIMAL", "product", "1e-30000", "1e-30000"),
                refusal("BIG_DECIMAL", "increment", "1", "1e999999999"),
                refusal("BIG_DECIMAL", "increment", "1", "1e2000")))
        .containsOnly(RefusalCause.OVERFLOW);
  }

  @Test
  void extremesCompareEveryOrderedType() {
    assertThat(merged("BYTES", "max", "7f", "80", "01")).isEqualTo("80");
    assertThat(merged("STRING", "min", "9", "10")).isEqualTo("10");
    assertThat(merged("BIG_DECIMAL", "max", "9.5", "10.5")).isEqualTo(new BigDecimal("10.5"));
    assertThat(merged("TIMESTAMP", "min", 5L, 3L, 4L)).isEqualTo(3L);
  }

  @Test
  void booleansFold() {
    assertThat(merged("BOOLEAN", "bool_and", true, null, true)).isEqualTo(1);
    assertThat(merged("BOOLEAN", "bool_and", true, false, true)).isEqualTo(0);
    assertThat(merged("BOOLEAN", "bool_or", false, true, false)).isEqualTo(1);
  }

  @Test
  void limitsKeepTheNewestValuesFromTheFirstRowOn() {
    assertThat(merged("INT[]", "append(limit=2)", List.of(1, 2, 3))).isEqualTo(List.of(2, 3));
    assertThat(merged("INT[]", "append(limit=3)", List.of(1, 2), List.of(2, 0)))
        .isEqualTo(List.of(2, 2, 0));
    assertThat(merged("INT[]", "union(limit=3)", List.of(9, 5, 7), List.of(9), List.of(1)))
        .isEqualTo(List.of(7, 9, 1));
  }

  @Test
  void unionSortsBytes() {
    assertThat(merged("BYTES[]", "union", List.of("ff", "01"), List.of("01", "7f")))
        .isEqualTo(List.of("01", "7f", "ff"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      value = {
        "concat # a,b,a",
        "concat() # a,b,a",
        "CONCAT( Separator = ' | ' ) # a | b | a",
        "concat(separator=,) # a,b,a",
        "concat(separator=,, distinct=TRUE) # a,b",
        "concat(distinct=true,separator=|) # a|b",
        "concat(separator=\")\") # a)b)a",
        "concat(separator='''') # a'b'a",
        "concat(separator='') # aba"
      })
  void concatTakesItsOptionsAsPeopleTypeThem(String rule, String expected) {
    assertThat(merged("STRING", rule, "a", "b", null, "a")).isEqualTo(expected);
  }

  @Test
  void textPastItsColumnsLimitIsRefusedNotCut() {
    assertThat(refusal("STRING", "concat", "x".repeat(500), "y".repeat(12)))
        .isEqualTo(RefusalCause.TOO_LONG);
    assertThat(merged("STRING", "concat", "x".repeat(500), "y".repeat(11))).asString().hasSize(512);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      value = {
        "{'a':1} # {'a':2,'b':3} # {'a':2,'b':3}",
        "{'a':1,'b':2} # {'a':null} # {'b':2}",
        "{'a':{'b':1,'c':2}} # {'a':{'b':null,'d':4}} # {'a':{'c':2,'d':4}}",
        "{'a':[{'b':1}]} # {'a':[1]} # {'a':[1]}",
        "{'e':null} # {'a':1} # {'e':null,'a':1}",
        "[1,2] # {'a':1,'c':null} # {'a':1}",
        "{} # {'a':{'b':{'c':null}}} # {'a':{'b':{}}}",
        "{'a':1} # [3] # [3]",
        "{'a':1} # 'text' # 'text'",
        "{'a':0.12345678901234567890123} # {'b':1} # {'a':0.12345678901234567890123,'b':1}"
      })
  void jsonPatchFollowsTheRfc(String stored, String patch, String expected) {
    for (String type : List.of("JSON", "STRING")) {
      assertThat(merged(type, "json_patch", json(stored), json(patch))).isEqualTo(json(expected));
    }
  }

  @Test
  void theFirstDocumentIsStoredAsItIsButMustBeJson() {
    assertThat(merged("STRING", "json_patch", "{ \"a\": null }")).isEqualTo("{ \"a\": null }");
    assertThat(refusal("STRING", "json_patch", null, "{oops")).isEqualTo(RefusalCause.BAD_JSON);
  }

  @Test
  void brokenJsonIsRefusedEvenAfterPinotHasQuotedIt() {
    assertThat(
            List.of(
                refusal("JSON", "json_patch", "{}", "{\"a\": oops"),
                refusal("STRING", "json_patch", "{}", "{} {}"),
                refusal("STRING", "json_patch", "{}", ""),
                refusal("JSON", "json_upsert(key=sku)", "[]", "[{\"id\":1}]"),
                refusal("JSON", "json_upsert(key=sku)", "[]", "[1]")))
        .containsOnly(RefusalCause.BAD_JSON);
  }

  @Test
  void nestingStopsAtOneHundred() {
    String deepest = "[".repeat(100) + "]".repeat(100);
    assertThat(merged("JSON", "json_patch", "{}", deepest)).isEqualTo(deepest);
    assertThat(refusal("JSON", "json_patch", "{}", "[" + deepest + "]"))
        .isEqualTo(RefusalCause.TOO_DEEP);
    assertThat(refusal("MAP", "map_merge", null, "{\"a\":" + deepest + "}"))
        .isEqualTo(RefusalCause.TOO_DEEP);
  }

  @Test
  void jsonUpsertReplacesObjectsInPlace() {
    assertThat(
            merged(
                "JSON",
                "json_upsert(key=sku)",
                json("[{'sku':1,'n':1,'old':true},{'sku':'1'}]"),
                json("[{'sku':2},{'sku':1,'n':5}]"),
                json("{'sku':3}")))
        .isEqualTo(json("[{'sku':1,'n':5},{'sku':'1'},{'sku':2},{'sku':3}]"));
  }

  @Test
  void incomingMapKeysWin() {
    assertThat(merged("MAP", "map_merge", Map.of("a", 1, "b", 2), null, Map.of("b", 3, "c", 4)))
        .isEqualTo(Map.of("a", 1, "b", 3, "c", 4));
    assertThat(refusal("MAP", "map_merge", Map.of("a", 1), Map.of("b", new Object())))
        .isEqualTo(RefusalCause.BAD_VALUE);
  }

  @Test
  void anExpressionStartsFromTheEventsValueOrFromItsOwnResult() {
    assertThat(merged("LONG", "expr: prev.v * 10 + v", 1, 2, 3)).isEqualTo(123L);
    assertThat(merged("INT", "EXPR : coalesce(PREV.V, 0) + 1", null, null)).isEqualTo(2);
    assertThat(merged("INT", "expr: CASE WHEN v > 0 THEN v END", -1)).isNull();
    assertThat(merged("INT", "expr: prev.v + v", 1, null)).isNull();
    assertThat(refusal("INT", "expr: prev.v % v", 1, 0)).isEqualTo(RefusalCause.EXPRESSION_FAILED);
  }

  @Test
  void expressionsSeeTheEventAndNotEachOthersResults() {
    TestTable table = new TestTable("a INT, b INT", "merge.a=expr: b", "merge.b=expr: a");
    table.send("ts", 1, "a", 1, "b", 2);
    assertThat(List.of(table.get("a"), table.get("b"))).containsExactly(2, 1);
  }

  @Test
  void aUsersRuleIsFoundOnTheClassPath() {
    assertThat(merged("STRING", "Longest(margin=1)", "ab", "abc", "wxyz", "a")).isEqualTo("wxyz");
    assertThat(new TestTable("v INT", "merge.v=longest").problems())
        .singleElement()
        .asString()
        .contains("longest needs a single-value column of type STRING");
  }

  @ParameterizedTest
  @CsvSource({
    "latest, the kit's own latest",
    "top, the kit's own top",
    "max, the kit's own max",
    "Force-Overwrite, the kit's own force_overwrite",
    "longest, LongestRule"
  })
  void aNameThatTwoProvideIsRefusedWithBoth(String name, String other) {
    RenamedRule.NAME.set(name);
    try {
      assertThat(new TestTable("v STRING", "merge.v=" + name).problems())
          .singleElement()
          .asString()
          .contains(other, RenamedRule.class.getName());
      assertThat(merged("INT", "min", 2, 1)).isEqualTo(1);
    } finally {
      RenamedRule.NAME.remove();
    }
  }

  @Test
  void theManualShowsTheTestedRule() throws IOException {
    String source =
        Files.readString(
            Path.of(
                "src/test/java",
                getClass().getPackageName().replace('.', '/'),
                "example/LongestRule.java"));
    assertThat(Files.readString(Path.of(System.getProperty("kit.root"), "docs/rules.md")))
        .contains(source.substring(source.indexOf("public final class")));
  }

  private static String json(String singleQuoted) {
    return singleQuoted.replace('\'', '"');
  }
}
