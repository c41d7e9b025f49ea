package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Properties;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.state.RowState;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StateFormat;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Times;
import org.apache.pinot.spi.utils.BytesUtils;
import org.junit.jupiter.api.Test;

/** The state's bytes are stored data. Those in state-version-1.txt may never change. */
class StoredStateTest {
  private static byte[] stored(String name) throws IOException {
    Properties states = new Properties();
    try (InputStream in = StoredStateTest.class.getResourceAsStream("/state-version-1.txt")) {
      states.load(in);
    }
    return BytesUtils.toBytes(StringUtils.deleteWhitespace(states.getProperty(name)));
  }

  private static TestTable numbered() {
    TestTable table =
        TestTable.withState(
            "e LONG, x STRING, pages STRING[], clear STRING[]",
            "eventId.column=e",
            "eventId.keep=2",
            "deletes=fence",
            "merge.x=latest",
            "merge.pages=earliest(limit=2)",
            "clearListColumn=clear");
    table.send("ts", 100, "e", 1, "gone", true);
    table.send("ts", 110, "e", 5, "pages", "a", "x", "v");
    table.send("ts", 120, "e", 6, "pages", "b", "clear", "x");
    table.send("ts", 1000, "e", 9);
    return table;
  }

  @Test
  void numberedIdsAFenceAndTimesAreWrittenAndReadAsEver() throws IOException {
    TestTable table = numbered();

    assertThat(table.row.getValue("state")).isEqualTo(stored("numbered"));
    assertThat(table.state())
        .isEqualTo(
            "event ids 5 to 6, 9, forgotten up to 100; deleted at 100; pages from 110, 120; x"
                + " cleared at 120");
  }

  @Test
  void textIdsAreHashedAsEver() throws IOException {
    TestTable table = TestTable.withState("e STRING", "eventId.column=e");
    table.send("ts", 1);
    table.row.putValue("state", stored("hashed"));

    assertThat(table.send("ts", 1, "e", "hello")).isEqualTo(MergeOutcome.DUPLICATE);
    assertThat(table.get("state")).isEqualTo(BytesUtils.toHexString(stored("hashed")));
  }

  @Test
  void everyKindOfTimeIsReadAsEver() throws IOException {
    RowState state = StateFormat.read(stored("times"), "state");

    assertThat(state.columns.get(7).times)
        .containsExactly(
            Times.Bound.BEFORE_ALL,
            Times.Bound.AFTER_ALL,
            Long.MIN_VALUE,
            1.5,
            new BigDecimal("-0.01"),
            "é",
            new byte[] {-1});
    assertThat(StateFormat.write(state)).isEqualTo(stored("times"));
  }

  @Test
  void anUnknownVersionOrADamagedStateIsNoFaultOfTheEvents() throws IOException {
    TestTable table = numbered();
    table.row.putValue("state", new byte[] {2, 0, 0, 0, 0});
    assertThatThrownBy(() -> table.send("ts", 2000))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("has version 2");

    byte[] whole = stored("numbered");
    for (int length = 1; length <= whole.length + 1; length++) {
      if (length != whole.length) {
        table.row.putValue("state", Arrays.copyOf(whole, length));
        assertThatThrownBy(() -> table.send("ts", 2000))
            .isInstanceOf(IllegalStateException.class)
            .hasMessageContaining("damaged");
      }
    }
  }
}
