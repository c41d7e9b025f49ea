package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.state.RowState;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StateFormat;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Times;
import org.apache.pinot.spi.utils.BytesUtils;
import org.junit.jupiter.api.Test;

/** The state's bytes are stored data. Those in the files state-version-*.txt may never change. */
class StoredStateTest {
  private static byte[] stored(String name) throws IOException {
    return stored(1, name);
  }

  private static byte[] stored(int version, String name) throws IOException {
    Properties states = new Properties();
    try (InputStream in =
        StoredStateTest.class.getResourceAsStream("/state-version-" + version + ".txt")) {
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
  void aRowOfVersion1IsCarriedOverAtItsNextEvent() throws IOException {
    TestTable table = numbered();
    table.row.putValue("state", stored("numbered"));
    assertThat(table.state())
        .isEqualTo(
            "event ids 5 to 6, 9, forgotten up to 100; deleted at 100; pages from 110, 120; x"
                + " cleared at 120");

    assertThat(table.send("ts", 120, "e", 6)).isEqualTo(MergeOutcome.DUPLICATE);
    assertThat(table.send("ts", 100, "e", 2)).isEqualTo(MergeOutcome.LATE_UNVERIFIABLE);
    assertThat(table.send("ts", 115, "e", 4, "pages", "c", "x", "w"))
        .isEqualTo(MergeOutcome.LATE_MERGED);
    assertThat(table.plain(table.row))
        .containsEntry("pages", List.of("a", "c"))
        .doesNotContainKey("x");
    assertThat((byte[]) table.row.getValue("state")).startsWith(2);
  }

  private static TestTable hashed() {
    TestTable table =
        TestTable.withState(
            "e STRING, n LONG", "eventId.column=e", "eventId.keep=2", "merge.n=increment");
    IntStream.range(0, 5).forEach(i -> table.send("ts", 10 + i, "e", "e" + i, "n", i));
    table.send("ts", 11, "e", "d", "gone", true);
    IntStream.range(5, 7).forEach(i -> table.send("ts", 10 + i, "e", "e" + i, "n", i));
    return table;
  }

  @Test
  void version2IsWrittenAndReadAsEver() throws IOException {
    assertThat(List.of(numbered().get("state"), hashed().get("state")))
        .containsExactly(
            BytesUtils.toHexString(stored(2, "numbered")),
            BytesUtils.toHexString(stored(2, "hashed")));
    for (String name : List.of("numbered", "hashed")) {
      assertThat(StateFormat.write(StateFormat.read(stored(2, name), "state")))
          .isEqualTo(stored(2, name));
    }
  }

  @Test
  void everyFlippedBitIsNoticed() {
    TestTable table = hashed();
    byte[] whole = (byte[]) table.row.getValue("state");
    for (int bit = 0; bit < whole.length * Byte.SIZE; bit++) {
      byte[] flipped = whole.clone();
      flipped[bit / Byte.SIZE] ^= (byte) (1 << bit % Byte.SIZE);
      table.row.putValue("state", flipped);
      assertThatThrownBy(() -> table.send("ts", 2000)).isInstanceOf(IllegalStateException.class);
    }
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
    assertThat(StateFormat.read(StateFormat.write(state), "state").columns.get(7).times)
        .containsExactlyElementsOf(state.columns.get(7).times);
  }

  @Test
  void anUnknownVersionOrADamagedStateIsNoFaultOfTheEvents() throws IOException {
    TestTable table = numbered();
    table.row.putValue("state", new byte[] {3, 0, 0, 0, 0});
    assertThatThrownBy(() -> table.send("ts", 2000))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("has version 3");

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
