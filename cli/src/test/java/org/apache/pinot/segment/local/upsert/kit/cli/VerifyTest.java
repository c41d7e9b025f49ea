package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerifyTest {
  @TempDir Path directory;

  private FakeController cluster;
  private int minute;

  @BeforeEach
  void startTwoReplicas() throws IOException {
    cluster =
        new FakeController(
            new TestTable().column("it's \"odd\"", "STRING").column("tags", "INT[]"), directory, 2);
    IntStream.range(0, 20).forEach(i -> cluster.send("k" + i, 0, "'paid':1,'tags':[1,2]"));
    cluster.replicas.forEach(EmbeddedTable::commit);
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  private String verify(int status, Object... options) {
    Tool run =
        Tool.run(
            Stream.concat(
                    Stream.of("verify", "--controller", cluster.url(), "orders"),
                    Stream.of(options))
                .toArray());
    assertThat(run.status()).as("%s", run).isEqualTo(status);
    assertThat(cluster.requests)
        .allMatch(request -> request.startsWith("GET") || request.equals("POST /sql"));
    return run.out();
  }

  @Test
  void aTableThatConsumesBetweenAnyTwoQueriesPasses() {
    cluster.beforeQuery =
        () -> {
          cluster.send("hot", ++minute, "'paid':" + minute);
          cluster.send("k" + minute, minute, "'paid':2");
        };

    assertThat(verify(0)).contains("0 problems; all keys");
  }

  @Test
  void aReplicaThatLagsIsNotTakenForOneThatDiffers() {
    FakeController.send(cluster.replicas.get(0), "k1", 1, "'paid':2");

    assertThat(verify(3)).contains("not checked", "a replica lags", "0 problems");
  }

  @Test
  void aCommittedRowThatDiffersIsFoundWithItsColumn() {
    FakeController.send(cluster.replicas.get(0), "k1", 1, "'paid':50");
    FakeController.send(cluster.replicas.get(1), "k1", 1, "'paid':5");
    cluster.replicas.forEach(EmbeddedTable::commit);

    assertThat(verify(1))
        .contains("differ between replicas: 1", "\"k1\": host0 and host1 differ in paid");
  }

  @Test
  void aKeyThatNeverRestsIsComparedToo() {
    cluster.beforeQuery =
        () -> {
          FakeController.send(cluster.replicas.get(0), "hot", ++minute, "'paid':50");
          FakeController.send(cluster.replicas.get(1), "hot", minute, "'paid':5");
        };

    assertThat(verify(1)).contains("differ between replicas: 1", "\"hot\"");
  }

  @Test
  void aReplicaWithoutAnyRowIsFound() {
    cluster
        .replicas
        .get(1)
        .segments()
        .get(0)
        .getValidDocIds()
        .getMutableRoaringBitmap()
        .forEach(
            (int doc) -> cluster.replicas.get(1).segments().get(0).getValidDocIds().remove(doc));

    assertThat(verify(1)).contains("differ between replicas: 20");
  }

  @Test
  void aKeyWithTwoVisibleRowsIsFound() {
    cluster.send("k0", 1, "'paid':2");
    cluster.replicas.forEach(replica -> replica.segments().get(0).getValidDocIds().add(0));

    assertThat(verify(1))
        .contains("keys with two visible rows: 1", "\"k0\"")
        .doesNotContain("differ");
  }

  @Test
  void aSegmentInErrorIsFound() {
    cluster.faultyStates.put(cluster.replicas.get(0).segmentName(0), "ERROR");

    assertThat(verify(1)).contains("segments in ERROR: 1", " on server0");
  }

  @Test
  void slicesOfALargerTableCoverEveryKeyOrAStatedSample() {
    IntStream.range(0, 21_000)
        .forEach(
            i ->
                IntStream.of(0, 1)
                    .forEach(
                        replica ->
                            FakeController.send(
                                cluster.replicas.get(replica),
                                "n" + i,
                                0,
                                "'paid':" + (i < 60 ? replica : 0))));

    assertThat(verify(1)).contains("differ between replicas: 60", "all keys of 21,020");
    assertThat(verify(1, "--rows", "10K"))
        .contains("a sample of 1 in 3 keys")
        .doesNotContain("replicas: 60");
  }
}
