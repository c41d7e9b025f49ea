package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.pinot.common.utils.FileUploadDownloadClient;
import org.apache.pinot.common.utils.TarCompressionUtils;
import org.apache.pinot.segment.local.segment.creator.impl.SegmentIndexCreationDriverImpl;
import org.apache.pinot.segment.local.segment.readers.GenericRowRecordReader;
import org.apache.pinot.segment.spi.creator.SegmentGeneratorConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.utils.JsonUtils;

/** What an operator does to a table's segments. Each step returns once the servers have done it. */
public record Segments(Cluster cluster, Table table) {
  public Set<String> inState(String state) {
    return view("idealstate")
        .propertyStream()
        .filter(
            segment ->
                Json.elements(segment.getValue())
                    .anyMatch(replica -> replica.asText().equals(state)))
        .map(Map.Entry::getKey)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  public Set<String> committed() {
    return inState("ONLINE");
  }

  Set<String> instances() {
    return Json.elements(view("idealstate"))
        .flatMap(JsonNode::propertyStream)
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  private JsonNode view(String kind) {
    return cluster
        .controller()
        .get("/tables/" + table.name() + "/" + kind)
        .path(table.spec().config().path("tableType").asText());
  }

  public void awaitSettled() {
    eventually(
        table + " is in its ideal state",
        () -> assertThat(view("externalview")).isEqualTo(view("idealstate")));
  }

  public void awaitCommitted(int count) {
    eventually(
        table + " has committed", () -> assertThat(committed()).hasSizeGreaterThanOrEqualTo(count));
    awaitSettled();
  }

  public void forceCommit() {
    commitBy("forceCommit");
  }

  public void pause() {
    commitBy("pauseConsumption");
    eventually(
        table + " is paused",
        () ->
            assertThat(
                    cluster
                        .controller()
                        .get("/tables/" + table.name() + "/pauseStatus")
                        .path("consumingSegments"))
                .isEmpty());
  }

  public void resume() {
    cluster.controller().post("/tables/" + table.name() + "/resumeConsumption", "");
  }

  private void commitBy(String operation) {
    awaitSettled();
    Set<String> consuming = inState("CONSUMING");
    cluster.controller().post("/tables/" + table.name() + "/" + operation, "");
    eventually(table + " has committed", () -> assertThat(committed()).containsAll(consuming));
    awaitSettled();
  }

  public void reload() {
    String status =
        cluster
            .controller()
            .post("/segments/" + table.nameWithType() + "/reload", "")
            .path("status")
            .asText();
    String job = Json.parse(status).findValue("reloadJobId").asText();
    eventually(
        table + " is reloaded",
        () -> {
          JsonNode progress = cluster.controller().get("/segments/segmentReloadStatus/" + job);
          assertThat(progress.path("successCount").asInt())
              .isPositive()
              .isEqualTo(progress.path("totalSegmentCount").asInt());
        });
  }

  /** How many replicas of segments are in this state now. */
  public long replicasIn(String state) {
    return Json.elements(view("externalview"))
        .flatMap(Json::elements)
        .filter(each -> each.asText().equals(state))
        .count();
  }

  public void reset(String segment) {
    cluster.controller().post("/segments/" + table.nameWithType() + "/" + segment + "/reset", "");
    awaitSettled();
  }

  /** Returns at once. */
  public void resetThoseInError() {
    cluster
        .controller()
        .post("/segments/" + table.nameWithType() + "/reset?errorSegmentsOnly=true", "");
  }

  public void rebalance(String options) {
    JsonNode answer =
        cluster
            .controller()
            .post(
                "/tables/"
                    + table
                    + "/rebalance?type=REALTIME&includeConsuming=true&reassignInstances=true&externalViewCheckIntervalInMs=300"
                    + options,
                "");
    if (List.of("NO_OP", "DONE").contains(answer.path("status").asText())) {
      return;
    }
    String job = answer.path("jobId").asText();
    eventually(
        table + " is rebalanced",
        () ->
            assertThat(
                    cluster
                        .controller()
                        .get("/rebalanceStatus/" + job)
                        .at("/tableRebalanceProgressStats/status")
                        .asText())
                .isEqualTo("DONE"));
  }

  public void delete(String segment) {
    cluster.controller().delete("/segments/" + table.nameWithType() + "/" + segment);
    awaitSettled();
  }

  /** Builds a segment as a batch job would, and returns its archive. */
  public File build(String segment, List<Event> events) throws Exception {
    SegmentGeneratorConfig config =
        new SegmentGeneratorConfig(
            JsonUtils.jsonNodeToObject(table.spec().config(), TableConfig.class),
            Schema.fromString(table.spec().schema().toString()));
    Path directory = Files.createTempDirectory(cluster.path(""), "batch");
    config.setOutDir(directory.toString());
    config.setSegmentName(segment);
    List<GenericRow> rows = new ArrayList<>();
    for (Event event : events) {
      GenericRow row = new GenericRow();
      row.putValues(event.columns());
      rows.add(row);
    }
    SegmentIndexCreationDriverImpl driver = new SegmentIndexCreationDriverImpl();
    driver.init(config, new GenericRowRecordReader(rows));
    driver.build();
    File archive = directory.resolve(segment + ".tar.gz").toFile();
    TarCompressionUtils.createCompressedTarFile(driver.getOutputDirectory(), archive);
    return archive;
  }

  public void upload(File... archives) throws Exception {
    try (FileUploadDownloadClient client = new FileUploadDownloadClient()) {
      TableType type = TableType.valueOf(table.spec().config().path("tableType").asText());
      for (File archive : archives) {
        client.uploadSegment(
            cluster.controller().uri("/v2/segments"),
            archive.getName(),
            archive,
            table.name(),
            type);
      }
    }
    awaitSettled();
  }
}
