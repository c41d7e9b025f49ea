package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Command;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.SecureProxy;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Server;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.TableSpec;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No edit of a table's config splits its replicas or stops its queries. */
class ConfigEditsIT extends ClusterSuite {

  @AfterEach
  void dropTheTables() {
    leaveTheClusterAsItWas();
  }

  @Test
  void aReplicaThatRestartsAfterAPlainUpdateKeepsItsSegmentsRules() {
    Topic topic = topic("edited");
    Table table = topic.table("rules", Merging.RULES).commitEvery(100_000).create();
    Events events = new Events(17, 20);
    topic.send(events.next(200));
    table.awaitModel();

    table.reconfigure(
        spec -> spec.upsert("metadataManagerConfigs", Merging.OTHER_RULES.settings()));
    cluster.servers().get(1).restart();
    topic.send(events.next(200));

    table.awaitModel();
    Command.on(cluster, "verify", table).expect(0);
  }

  @Test
  void aTypoShowsAtOnceAndTakesNothingDownThroughARestart() {
    assumeFalse(cluster.has(Feature.VALIDATORS), "This controller takes no typo");
    Topic topic = topic("typo");
    Table inNext = topic.table("next", Merging.RULES).create();
    Table inPlain = topic.table("plain", Merging.RULES).create();
    Table inIndex = topic.table("index", Merging.FULL).create();
    Events events = new Events(14, 200);
    topic.send(events.next(400));
    topic.awaitModels();

    inNext.reconfigure(
        spec ->
            spec.setting("next.merge.amount", "mxa").setting("next.from", "2020-01-01T00:00:00Z"));
    inPlain.reconfigure(spec -> spec.setting("merge.amount", "incremnt"));
    inIndex.reconfigure(spec -> spec.setting("index.layot", "compact"));
    assertThat(Command.on(cluster, "verify", inPlain).expect(1))
        .contains("mistakes in the settings", "incremnt");
    topic.tables().forEach(table -> awaitMistakes(table, 1));

    cluster.servers().forEach(Server::kill);
    cluster.startStoppedServers();
    topic.send(events.next(700));
    topic.awaitModels();
    awaitMistakes(inPlain, 1);

    inPlain.reconfigure(spec -> spec.setting("merge.amount", "increment"));
    awaitMistakes(inPlain, 0);
    topic.send(events.next(700));
    topic.awaitModels();
    Command.on(cluster, "verify", inPlain).expect(0);
  }

  @Test
  void eventsThatWaitedForAnUnsafeDictionaryAreConsumedOnceItIsGone() {
    assumeFalse(cluster.has(Feature.VALIDATORS), "This controller takes no such config");
    Topic topic = topic("held");
    Table table = topic.table("rules", Merging.RULES).create();
    Events events = new Events(19, 50);
    topic.send(events.next(100));
    table.awaitModel();

    table.reconfigure(spec -> spec.set("", "fieldConfigList", List.of()));
    topic.send(events.next(400));
    cluster.servers().forEach(server -> awaitStoppedConsumer(server, table, "do not fit"));
    assertThat(table.storedRows()).isEqualTo(300);
    cluster.servers().get(1).restart();

    table.reconfigure(
        spec -> spec.set("/tableIndexConfig", "noDictionaryColumns", List.of("state")));
    table.awaitModel();
    topic.send(events.next(200));
    table.awaitModel();
    Command.on(cluster, "verify", table).expect(0);
  }

  private void awaitMistakes(Table table, long count) {
    for (Server server : cluster.servers()) {
      eventually(
          "the gauge of " + table,
          () ->
              assertThat(server.jmx().gauges("upsertKitSettingMistakes." + table.nameWithType()))
                  .containsExactly(count));
    }
  }

  @Test
  void aNewTableThatCouldNotStartNeedsNoRestart() {
    assumeFalse(cluster.has(Feature.VALIDATORS), "This controller takes no typo");
    Topic topic = topic("stillborn");
    Table table = topic.table("rules", Merging.RULES).setting("merge.amount", "incremnt").create();
    eventually(
        "it does not start", () -> assertThat(table.segments().replicasIn("ERROR")).isEqualTo(2));
    assertThat(Command.on(cluster, "verify", table).expect(1)).contains("segments in ERROR");

    table.reconfigure(spec -> spec.setting("merge.amount", "increment"));
    table.segments().resetThoseInError();
    topic.send(new Events(14, 200).next(400));
    table.awaitModel();
  }

  @Test
  void applyOverHttpsWithATokenOverwritesNeitherATotalNorAnotherEdit(@TempDir Path folder)
      throws Exception {
    cluster.consumingSegmentMode("PROTECTED");
    Topic topic = topic("secured");
    TableSpec spec =
        topic.table("rules", Merging.RULES).upsert("partialUpsertStrategies", Map.of());
    Table table = spec.create();
    topic.send(new Events(13, 50).next(100));
    table.awaitModel();
    ObjectNode wanted = spec.config().deepCopy();
    wanted.withObject("/upsertConfig/metadataManagerConfigs").remove("merge.amount");
    Files.writeString(folder.resolve("table.json"), wanted.toString());
    Files.writeString(folder.resolve("schema.json"), spec.schema().toString());

    try (SecureProxy proxy = new SecureProxy(cluster.controller(), cluster.path("proxy.p12"))) {
      Object[] apply = {
        "apply", "--controller", proxy.url(), folder, "--lead", "3s", "--commit", "--wait", "2m"
      };
      assertThat(Command.run(apply).err()).contains("HTTPS failed");
      assertThat(Command.runWith(proxy.environment("wrong"), apply).err()).contains("401");
      assertThat(Command.runWith(proxy.environment(SecureProxy.TOKEN), apply).expect(1))
          .contains("amount", "--force");

      // Another operator's edit lands between the two writes of the rollout.
      proxy.afterNextWrite(
          () -> {
            ObjectNode theirs =
                (ObjectNode) cluster.controller().get("/tables/" + table).path("REALTIME");
            theirs.withObject("/metadata/customConfigs").put("owner", "payments");
            cluster.controller().put("/tables/" + table, theirs);
          });
      Command.runWith(proxy.environment(SecureProxy.TOKEN), ArrayUtils.add(apply, "--force"))
          .expect(0);
    }
    JsonNode config = cluster.controller().get("/tables/" + table).path("REALTIME");
    assertThat(config.at("/metadata/customConfigs/owner").asText()).isEqualTo("payments");
    assertThat(config.at("/upsertConfig/metadataManagerConfigs"))
        .isEqualTo(wanted.at("/upsertConfig/metadataManagerConfigs"));
  }

  @Test
  void applyAsksTheServersAboutARolloutWhoseRuleItLacks(@TempDir Path folder) throws IOException {
    assumeFalse(cluster.has(Feature.VALIDATORS), "This controller lacks the rule too");
    Topic topic = topic("foreign");
    TableSpec spec = topic.table("rules", Merging.RULES);
    Table table = spec.create();
    topic.send(new Events(13, 50).next(100));
    table.awaitModel();
    Files.writeString(folder.resolve("table.json"), spec.config().toString());
    Files.writeString(folder.resolve("schema.json"), spec.schema().toString());
    table.reconfigure(
        each ->
            each.setting("next.merge.amount", "unknownRule")
                .setting("next.from", "2020-01-01T00:00:00Z"));

    assertThat(Command.on(cluster, "apply", folder, "--wait", "5s").expect(0))
        .contains("finished first", "not used on server-1, server-2", "Events merge as they did");
  }
}
