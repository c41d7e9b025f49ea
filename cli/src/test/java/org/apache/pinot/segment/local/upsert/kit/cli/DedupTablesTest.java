package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DedupTablesTest {
  private static final Path CLICKS = Tool.example("clicks");

  @TempDir Path directory;

  @Test
  void replayCountsAndExplainsWhatItDrops() {
    assertThat(Tool.run("replay", CLICKS, "--restart-every", 2).err())
        .contains(
            "3 repeated and ignored",
            "1 event had a time too far ahead to count toward the TTL",
            "none of which changed");
    assertThat(Tool.run("replay", CLICKS, "--explain", "c2").out())
        .contains("line 2: stored: the key's first event", "line 5: dropped");
  }

  @Test
  void planGivesBothLayoutsAndStocksHeap() {
    List<String> lines =
        Tool.run("plan", CLICKS, "--keys", "5M", "--key-bytes", "uuid", "--format", "csv").lines();

    assertThat(lines).hasSize(4);
    assertThat(Long.parseLong(StringUtils.substringAfterLast(lines.get(1), ",")))
        .isBetween(198L, 218L);
  }

  @ParameterizedTest
  @CsvSource({
    "merge.page, max, merges nothing",
    "next.from, 2026-01-01T00:00:00Z, merges nothing",
    "index.layuot, compact, index.layout"
  })
  void checkNamesASettingThatItDoesNotTake(String name, String value, String message) {
    TestTable table = TestTable.example("clicks");
    table.upsert.withObjectProperty("metadataManagerConfigs").put(name, value);

    Tool run = Tool.run("check", table.save(directory));

    assertThat(run.status()).isOne();
    assertThat(run.out()).contains(message);
  }

  @Test
  void anotherLayoutNeedsARestart() {
    TestTable table = TestTable.example("clicks");
    table.upsert.withObjectProperty("metadataManagerConfigs").put("index.layout", "compact");

    assertThat(Tool.run("check", table.save(directory), "--against", CLICKS).out())
        .contains("needs a restart");
  }
}
