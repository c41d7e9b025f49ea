package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.spi.config.table.TableConfig;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ApplyTest {
  @TempDir Path directory;

  private final TestTable wanted =
      new TestTable().partial("merge.paid", "max", "index.maxMemory", "1GB");
  private FakeController cluster;

  @BeforeEach
  void startWithATotal() throws IOException {
    TestTable running =
        new TestTable().partial("merge.paid", "increment", "index.maxMemory", "1GB");
    running.config.putObject("ofALaterPinot").put("kept", true);
    running.upsert.put("anotherLaterField", 1);
    cluster = new FakeController(running, directory, 1);
    cluster.send("A", 1, "'paid':5");
    cluster.send("A", 2, "'paid':5");
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  private Tool apply(Object... options) {
    return Tool.run(
        Stream.concat(
                Stream.of(
                    "apply", "--controller", cluster.url(), wanted.save(directory), "--lead", "1s"),
                Stream.of(options))
            .toArray());
  }

  private void assertThatTheNewRuleHolds(Tool run) {
    assertThat(run.status()).as("%s", run).isZero();
    assertThat(cluster.settings()).isEqualTo(wanted.upsert.get("metadataManagerConfigs"));
    cluster.send("A", 3, "'paid':7");
    assertThat(cluster.replicas.get(0).rows().get(0).get("paid")).hasToString("10");
  }

  private void assertThatNothingWasWritten() {
    assertThat(cluster.requests)
        .allMatch(request -> request.startsWith("GET") || request.equals("POST /sql"));
  }

  @Test
  void itMovesTheTableAndKeepsEveryOtherField() {
    wanted.config.withObjectProperty("segmentsConfig").put("retentionTimeValue", "9");
    ObjectNode expected = cluster.config.deepCopy();
    expected.withObject("/upsertConfig/metadataManagerConfigs").put("merge.paid", "max");

    Tool run = apply("--commit");

    assertThat(run.out())
        .contains("changed: merge.paid", "not applied", "segmentsConfig.retentionTimeValue");
    assertThat(cluster.config).isEqualTo(expected);
    assertThatTheNewRuleHolds(run);
    assertThat(apply().out()).contains("has these settings already");
  }

  @Test
  void aRunThatWasCutOffIsFinishedWithItsFirstInstant() {
    assertThat(apply("--wait", "2s").status()).isOne();
    assertThat(cluster.settings().path("merge.paid").asText()).isEqualTo("increment");
    String from = cluster.settings().path("next.from").asText();
    cluster.replicas.get(0).commit();

    Tool run = apply();

    assertThat(run.out()).contains(from);
    assertThatTheNewRuleHolds(run);
  }

  @Test
  void aChangeThatNoSegmentHasBegunCanBeTakenBack() {
    apply("--wait", "1s");
    wanted.partial("merge.paid", "increment");

    assertThat(apply().status()).isZero();
    assertThat(cluster.settings()).isEqualTo(wanted.upsert.get("metadataManagerConfigs"));
  }

  @Test
  void aChangeThatIsUnderWayIsFinishedBeforeTheNextIsWritten() {
    apply("--wait", "1s");
    cluster.replicas.get(0).commit();
    wanted.partial("merge.paid", "min");

    assertThat(apply("--wait", "2s").out()).contains("finished first");
    assertThat(
            Stream.of("merge.paid", "next.merge.paid")
                .map(name -> cluster.settings().path(name).asText()))
        .containsExactly("max", "min");
  }

  @Test
  void settingsThatAServerDoesNotTakeNeverBecomeThePlainOnes() {
    apply("--wait", "1s");
    ObjectNode asTheServerSeesIt = cluster.config.deepCopy();
    asTheServerSeesIt
        .withObject("/upsertConfig/metadataManagerConfigs")
        .put("next.merge.paid", "aRuleThatItLacks");
    cluster.replicas.get(0).updateConfig(JsonText.bind(asTheServerSeesIt, TableConfig.class, ""));
    cluster.replicas.get(0).commit();

    Tool run = apply();

    assertThat(run.status()).isOne();
    assertThat(run.out()).contains("not used on host0");
    assertThat(cluster.settings().path("merge.paid").asText()).isEqualTo("increment");
  }

  @Test
  void whereACommitCannotBeForcedItSaysSoAndWaits() {
    cluster.allowsForcedCommits = false;

    assertThat(apply("--commit", "--wait", "3s").out())
        .containsOnlyOnce("PROTECTED")
        .contains("The time is up");
  }

  @Test
  void anEmptySegmentThatPinotCouldNotCommitIsLeftOpen() throws IOException {
    cluster.close();
    TestTable running =
        new TestTable().partial("merge.paid", "increment", "index.maxMemory", "1GB");
    running.config.withObjectProperty("tableIndexConfig").putArray("sortedColumn").add("order_id");
    cluster = new FakeController(running, directory.resolve("sorted"), 1);

    assertThat(apply("--commit", "--wait", "3s").status()).isOne();
    assertThat(cluster.requests).noneMatch(request -> request.endsWith("forceCommit"));

    cluster.send("A", 1, "'paid':10");
    assertThatTheNewRuleHolds(apply("--commit"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "force_overwrite", "expr: paid * 2"})
  void aChangeThatWouldOverwriteATotalNeedsForce(String rule) {
    ObjectNode settings = wanted.upsert.withObjectProperty("metadataManagerConfigs");
    settings.remove("merge.paid");
    if (!rule.isEmpty()) {
      settings.put("merge.paid", rule);
    }

    Tool refused = apply("--commit");
    assertThat(refused.status()).isOne();
    assertThat(refused.out()).contains("paid (increment -> ", "--force");
    assertThatNothingWasWritten();
    assertThat(apply("--commit", "--force").status()).isZero();
  }

  @Test
  void aRolloutOfARuleThatTheToolLacksIsNotUndoneInSilence() {
    apply("--wait", "1s");
    cluster.replicas.get(0).commit();
    cluster.settings().put("next.merge.paid", "aRuleThatOnlyServersHave");
    wanted.partial("merge.paid", "increment");

    assertThat(apply("--wait", "2s").out()).contains("finished first");
    assertThat(cluster.settings().path("merge.paid").asText())
        .isEqualTo("aRuleThatOnlyServersHave");
  }

  @Test
  void whatAnotherOperatorChangesMeanwhileStays() {
    cluster.beforeQuery = () -> cluster.config.put("ofAnotherOperator", true);
    apply("--wait", "1s");
    assertThat(cluster.config.has("ofAnotherOperator")).isTrue();

    wanted.partial("merge.paid", "min");
    cluster.beforeQuery = () -> cluster.settings().put("maxArrayLength", "7");
    Tool run = apply("--wait", "1s");

    assertThat(run.status()).isOne();
    assertThat(run.out()).contains("Someone else");
    assertThat(cluster.settings().path("maxArrayLength").asText()).isEqualTo("7");
  }

  @Test
  void aDryRunWritesNothing() {
    assertThat(apply("--dry-run", "--commit").out()).contains("changed: merge.paid", "dry run");
    assertThatNothingWasWritten();
  }

  @ParameterizedTest
  @CsvSource({
    "/metadataManagerConfigs, merge.paid, mxa, there is no rule",
    "/metadataManagerConfigs, index.layout, compact, needs a restart",
    "'', hashFunction, MD5, needs a new table"
  })
  void whatItCannotDoIsRefused(String place, String name, String value, String message) {
    wanted.config.withObject("/upsertConfig" + place).put(name, value);

    Tool run = apply();

    assertThat(run.status()).isOne();
    assertThat(run.out()).contains(message);
    assertThatNothingWasWritten();
  }
}
