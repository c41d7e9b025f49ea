package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code --pinot} applies a release's rules, whichever Pinot the tool was built on. */
class ReleasesTest {
  @TempDir Path directory;

  private Tool check(TestTable table, String release, Object... more) {
    return Tool.run(
        ArrayUtils.addAll(
            new Object[] {"check", table.save(directory.resolve("new")), "--pinot", release},
            more));
  }

  private void assertNeedsTheNewerRelease(TestTable table, String complaint) {
    assertThat(check(table, "1.5").out()).contains(complaint).doesNotContain(": 0 errors");
    assertThat(check(table, "1.6").out()).contains(": 0 errors").doesNotContain(complaint);
  }

  private static TestTable transforming(String column, String function) {
    TestTable table = new TestTable().partial();
    table
        .upsert
        .putArray("postPartialUpsertTransformConfigs")
        .addObject()
        .put("columnName", column)
        .put("transformFunction", function);
    return table;
  }

  @Test
  void theDefaultIsTheOlderReleaseAndNoOtherIsTaken() {
    Path table = new TestTable().column("owner", "UUID").save(directory);
    assertThat(Tool.run("check", table).out()).contains("Pinot 1.5 has no type UUID");
    assertThat(Tool.run("check", table, "--pinot", " 1.6.0 ").status()).isZero();
    Tool refused = Tool.run("plan", table, "--keys", 1, "--pinot", "1.4");
    assertThat(refused.err()).contains("--pinot takes 1.5 or 1.6, not '1.4'");
    assertThat(refused.status()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({
    "UUID,max,no type UUID",
    "UUID[],union,no type UUID",
    "BIG_DECIMAL[],append,no type multi-value BIG_DECIMAL",
    "BYTES[],union,cannot consume",
    "BYTES,overwrite,dictionary-encoded"
  })
  void aLimitOfTheOlderReleaseHoldsOnlyThere(String type, String rule, String complaint) {
    assertNeedsTheNewerRelease(
        new TestTable().partial("merge.x", rule).column("x", type), complaint);
  }

  @ParameterizedTest
  @ValueSource(strings = {"concat", "json_patch", "theta_union", "increment"})
  void aRuleThatDoesNotFitAUuidIsAnError(String rule) {
    assertThat(check(new TestTable().partial("merge.x", rule).column("x", "UUID"), "1.6").out())
        .contains("error: merge.x");
  }

  @Test
  void anOpenStructIsRefusedOnAPartialTableByName() {
    TestTable table = new TestTable().partial();
    table
        .schema
        .putArray("complexFieldSpecs")
        .addObject()
        .put("name", "extra")
        .put("dataType", "OPEN_STRUCT")
        .put("fieldType", "COMPLEX");
    assertThat(check(table, "1.6").out())
        .contains("error: extra: a PARTIAL table cannot merge an OPEN_STRUCT");
  }

  @Test
  void pinotsOwnTransformsAreCheckedWhereTheyExist() {
    assertNeedsTheNewerRelease(transforming("due", "sub(price, paid)"), "drops this field");
    assertThat(check(transforming("order_id", "upper(status)"), "1.6").out())
        .contains("primary key column")
        .doesNotContain(": 0 errors");
    assertThat(check(transforming("dew", "sub(price, paid)"), "1.6").out())
        .contains("'dew'")
        .doesNotContain(": 0 errors");
    assertThat(
            check(
                    transforming("due", "sub(price, paid)"),
                    "1.6",
                    "--against",
                    new TestTable().partial().save(directory.resolve("old")))
                .out())
        .contains("consumption paused");
  }

  @Test
  void theNewerReleaseIsStricterAboutOfflineTables() {
    TestTable table = new TestTable().partial();
    table.config.put("tableType", "OFFLINE").remove("ingestionConfig");
    table.config.withObject("/segmentsConfig").remove("timeColumnName");
    table.upsert.remove(List.of("comparisonColumns", "enableCommitTimeCompaction"));
    assertThat(check(table, "1.5").out())
        .doesNotContain("upsertConfig.mode", "comparison", "Partial");
    assertThat(check(table, "1.6").out())
        .contains("error: upsertConfig.mode", "error: upsertConfig.comparisonColumns");
  }

  @Test
  void eachReleaseRefusesOtherChanges() {
    Path old = new TestTable().partial().column("gone", "BOOLEAN").save(directory.resolve("old"));
    TestTable strategies = new TestTable().partial().column("gone", "BOOLEAN");
    strategies.upsert.putObject("partialUpsertStrategies").put("price", "MAX");
    assertThat(check(strategies, "1.5", "--against", old).out()).contains("needs a new table");
    assertThat(check(strategies, "1.6", "--against", old).out()).contains("consumption paused");
    TestTable deletes = new TestTable().partial().column("gone", "BOOLEAN");
    deletes.upsert.put("deleteRecordColumn", "gone");
    assertThat(check(deletes, "1.5", "--against", old).out()).contains("consumption paused");
    assertThat(check(deletes, "1.6", "--against", old).out()).contains("needs a new table");
  }

  @Test
  void aUuidKeyIsPlannedAsSixteenBytes() {
    Path uuid = new TestTable().column("id", "UUID").key("id").save(directory.resolve("uuid"));
    Path text = new TestTable().save(directory.resolve("text"));
    Path bytes = new TestTable().column("id", "BYTES").key("id").save(directory.resolve("bytes"));
    List<String> planned = plan(uuid);
    assertThat(planned.get(1)).startsWith("stock").isEqualTo(plan(bytes, "--key-bytes", 16).get(1));
    assertThat(planned.get(2))
        .startsWith("kit")
        .isEqualTo(plan(text, "--key-bytes", "uuid").get(2));
  }

  private static List<String> plan(Path table, Object... more) {
    return Tool.run(
            ArrayUtils.addAll(
                new Object[] {"plan", table, "--keys", "10M", "--pinot", "1.6", "--format", "csv"},
                more))
        .lines();
  }

  @Test
  void aTaskThatDropsTombstonesIsAWarningBesideAFence() {
    TestTable table = TestTable.example("cdc");
    table.upsert.put("snapshot", "ENABLE");
    table
        .config
        .withObject("/task/taskTypeConfigsMap/UpsertCompactionTask")
        .put("invalidRecordsThresholdCount", "1");

    assertThat(check(table, "1.5").out()).contains(": 0 errors, 0 warnings");
    table
        .config
        .withObject("/task/taskTypeConfigsMap/UpsertCompactionTask")
        .put("validDocIdsType", "IN_MEMORY_WITH_DELETE");
    assertThat(check(table, "1.5").out()).contains("would drop tombstones");
  }
}
