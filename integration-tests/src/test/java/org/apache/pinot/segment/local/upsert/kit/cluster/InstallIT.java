package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Event;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Server;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.TableSpec;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The archive, unpacked over a stock Pinot. */
class InstallIT extends ClusterSuite {
  /** A table that cannot start would hold up a restart for the whole catch-up wait. */
  @AfterEach
  void dropTables() {
    cluster.dropTables();
  }

  @Test
  void loadsOnEachJavaWithAndWithoutThePluginListAndAsTheDefaultManager() {
    Topic topic = topic("install");
    topic.table("named", Merging.RULES).create();
    Table unnamed =
        topic.table("unnamed", Merging.FULL).upsert("metadataManagerClass", null).create();
    Events events = new Events(1, 100);
    topic.send(events.next(400));
    topic.awaitModels();
    assertInstalledAsAsked(unnamed);

    Server.Install first = cluster.servers().get(0).install();
    cluster.servers().get(0).install(cluster.servers().get(1).install());
    cluster.servers().get(1).install(first);
    cluster.restartServersTogether();

    topic.send(events.next(100));
    topic.awaitModels();
    assertInstalledAsAsked(unnamed);
  }

  private void assertInstalledAsAsked(Table unnamed) {
    for (Server server : cluster.servers()) {
      boolean listedAndDefault = server.install() == Server.Install.LISTED_AND_DEFAULT;
      assertThat(server.runsOnKit(unnamed.nameWithType())).isEqualTo(listedAndDefault);
      assertThat(server.jmx().property("plugins.include") != null).isEqualTo(listedAndDefault);
      System.out.printf(
          "%s runs the kit on Java %s, %s%n",
          server.name(), server.jmx().property("java.version"), server.install());
    }
  }

  @Test
  void gaugesReachPinotsMetrics() {
    Topic topic = topic("gauges");
    Table table = topic.table("rules", Merging.RULES).create();
    List<Event> events = new Events(2, 100).update(0, 70);
    topic.send(events.subList(0, 60));
    topic.send(events.subList(55, 70));
    table.awaitModel();

    for (Server server : cluster.servers()) {
      Function<String, List<Long>> gauge =
          name -> server.jmx().gauges("upsertKit" + name + "." + table.nameWithType());
      assertThat(gauge.apply("Keys")).containsExactly(70L);
      assertThat(gauge.apply("DuplicatesIgnored")).containsExactly(5L);
      assertThat(gauge.apply("IndexBytes")).singleElement().matches(bytes -> bytes > 0);
    }
  }

  @Test
  void wrongSettingsAreRejectedByTheControllerOrElseShowInTheDebugApi() {
    TableSpec spec =
        topic("mistaken")
            .table("rules", Merging.PARTIAL)
            .setting("merge.amount", "incremnt")
            .setting("index.maxMemory", "plenty");
    String[] messages = {"there is no rule 'incremnt'", "'plenty' is not a size"};
    if (!cluster.has(Feature.VALIDATORS)) {
      Stream.of(messages).forEach(spec.create()::awaitError);
      return;
    }
    assertThatThrownBy(spec::create)
        .hasMessageContaining("POST /tables: 400")
        .hasMessageContainingAll(messages);
    Table table =
        spec.setting("merge.amount", "increment").setting("index.maxMemory", "1GB").create();
    assertThatThrownBy(() -> table.reconfigure(wrong -> wrong.setting("merge.amount", "incremnt")))
        .hasMessageContainingAll("PUT", ": 400", messages[0]);
    // Pinot's own manager ignores the settings, so they are no reason to reject its table.
    table.reconfigure(TableSpec::onStock);
  }
}
