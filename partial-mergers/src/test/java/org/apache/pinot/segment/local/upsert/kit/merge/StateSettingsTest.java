package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is refused or warned of among the settings for event time. */
class StateSettingsTest {
  private static final String COLUMNS = "n LONG, s STRING, a INT[], j JSON, e STRING";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "deletes=forever|Use fence or erase",
        "merge.n=latest(limit=3)|needs a multi-value column",
        "merge.a=latest(limit=1001)|from 1 to 1000",
        "merge.n=latest(by=a)|cannot be a time",
        "merge.n=latest(by=nn)|The nearest is 'n'",
        "merge.n=latest(by=s);transform.s=e|events bring no time in it",
        "merge.n=earliest;sequence.s=n|follows a sequence group",
        "merge.a=top|as in top(limit=3)",
        "merge.*=increment|give 's' a rule of its own",
        "merge.*=expr: 1|cannot serve every column",
        "merge.state=overwrite|already decided by stateColumn",
        "retractIf=s = '-';merge.n=max|max(retract=ignore)",
        "retractIf=s = '-';merge.a=latest(limit=2)|latest(limit=2, retract=ignore)",
        "retractIf=prev.n > 0|from the event alone",
        "retractIf=n|not true or false",
        "merge.n=max(retract=yes)|Give ignore",
        "input.n=prev.n|from the event alone",
        "input.ts=1|comparison column",
        "input.n=1;transform.n=2|already decided by transform.n",
        "input.e=s;eventId.column=e|is the event's id",
        "merge.j=json_patch(maxBytes=big)|is not a size"
      })
  void aMistakeIsNamed(String settings, String message) {
    assertThat(TestTable.withState(COLUMNS, settings.split(";")).problems())
        .anyMatch(problem -> problem.contains(message));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"merge.n=latest", "merge.*=earliest", "deletes=fence", "eventId.column=e"})
  void whatNeedsTheStateSaysSo(String setting) {
    assertThat(new TestTable(COLUMNS, setting).problems())
        .singleElement()
        .asString()
        .contains("stateColumn is missing");
  }

  @Test
  void theStateColumnIsRawBytes() {
    TestTable compressed = new TestTable("b BYTES", "stateColumn=B");
    compressed.config.getIndexingConfig().setNoDictionaryColumns(List.of("b"));

    assertThat(new TestTable("b BYTES", "stateColumn=b").problems())
        .singleElement()
        .asString()
        .contains("has a dictionary");
    assertThat(new TestTable("b STRING", "stateColumn=b").problems())
        .anyMatch(problem -> problem.contains("single-value BYTES"));
    assertThat(compressed.plan().warnings())
        .singleElement()
        .asString()
        .contains("LZ4", "PASS_THROUGH");
    assertThat(TestTable.withState("", "deletes=fence").plan().warnings()).isEmpty();
  }

  @Test
  void timesOfSeveralComparisonColumnsAreNeverCompared() {
    TestTable table =
        TestTable.withState(COLUMNS, "deletes=fence", "merge.s=latest", "merge.e=latest(by=ts)");
    table.upsert.setComparisonColumns(List.of("ts", "n"));

    assertThat(table.problems())
        .map(problem -> problem.split(":")[0])
        .containsExactlyInAnyOrder("deletes", "merge.s");
  }

  @Test
  void aStateAndAFenceNeedTheirKeysAndDeletes() {
    TestTable table = TestTable.withState(COLUMNS, "deletes=erase");
    table.upsert.setDeleteRecordColumn(null);
    table.upsert.setMetadataTTL(5);

    assertThat(String.join("\n", table.problems()))
        .contains("the table has no deletes", "metadataTTL forgets");
  }

  @Test
  void lateEventsBesidePlainDeletesDrawAWarning() {
    assertThat(new TestTable(COLUMNS, "lateEvents=merge").plan().warnings().toString())
        .contains("from before the delete merges");
  }

  @Test
  void maxBytesRefusesGrowthAndLetsAValueShrink() {
    TestTable before = new TestTable("j JSON", "merge.j=json_patch");
    before.send("ts", 1, "j", "{\"a\":\"ééé\",\"b\":1,\"c\":2}");
    TestTable table = new TestTable("j JSON", "merge.j=json_patch(max_bytes=12)").after(before);
    table.send("ts", 2, "j", "{\"c\":null}");

    assertThat(table.refused("ts", 3, "j", "{\"b\":10}"))
        .hasMessageContaining("21 bytes, and maxBytes is 12");
    assertThat(table.get("j")).isEqualTo("{\"a\":\"ééé\",\"b\":1}");
    assertThat(before.plan().warnings())
        .singleElement()
        .asString()
        .contains("json_patch(maxBytes=64KB)");
    assertThat(table.plan().warnings()).isEmpty();
  }
}
