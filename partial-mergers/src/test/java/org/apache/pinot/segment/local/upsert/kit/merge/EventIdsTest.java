package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EventIdsTest {
  private static TestTable table(String idType, String seenType, int keep) {
    return new TestTable(
        "n INT, e " + idType + ", seen " + seenType + "[]",
        "merge.n=increment",
        "lateEvents=merge",
        "eventId.column=e",
        "eventId.seenColumn=seen",
        "eventId.keep=" + keep);
  }

  @ParameterizedTest
  @CsvSource({"STRING,STRING", "INT,LONG", "LONG,STRING", "BYTES,BYTES", "BYTES,STRING"})
  void anEventSeenBeforeChangesNothing(String idType, String seenType) {
    TestTable table = table(idType, seenType, 9);
    table.send("ts", 1, "n", 1, "e", "10");
    table.send("ts", 2, "n", 1, "e", "20");
    for (int ts = 1; ts <= 3; ts++) {
      assertThat(table.send("ts", ts, "n", 1, "e", "10")).isEqualTo(MergeOutcome.DUPLICATE);
    }
    assertThat(table.plain(table.row)).contains(entry("n", 2), entry("ts", 2L));
  }

  @Test
  void tombstonesAndRevivedRowsCarryTheIds() {
    TestTable table = table("STRING", "STRING", 9);
    table.send("ts", 1, "n", 5, "e", "add");
    table.send("ts", 1, "gone", true, "e", "delete");
    assertThat(table.send("ts", 1, "n", 5, "e", "add")).isEqualTo(MergeOutcome.DUPLICATE);
    assertThat(table.get("gone")).isEqualTo(1);
    table.send("ts", 1, "n", 2, "e", "revive");
    assertThat(table.send("ts", 1, "gone", true, "e", "delete")).isEqualTo(MergeOutcome.DUPLICATE);
    assertThat(table.plain(table.row))
        .contains(entry("n", 2), entry("seen", List.of("add", "delete", "revive")))
        .doesNotContainKey("gone");
  }

  @Test
  void anIncomingListIsIgnoredAndAnEventWithoutAnIdIsNotRemembered() {
    TestTable table = table("STRING", "STRING", 9);
    table.send("ts", 1, "n", 1, "seen", List.of("a"));
    assertThat(table.get("seen")).isNull();
    table.send("ts", 1, "n", 1, "e", "a", "seen", List.of("b"));
    table.send("ts", 1, "n", 1);
    assertThat(table.plain(table.row)).contains(entry("n", 3), entry("seen", List.of("a")));
  }

  @Test
  void aFullListTurnsUnseenLateEventsAway() {
    TestTable table = table("STRING", "STRING", 2);
    List.of(1, 2, 3).forEach(ts -> table.send("ts", ts, "n", 1, "e", "e" + ts));
    assertThat(table.get("seen")).isEqualTo(List.of("e2", "e3"));
    assertThat(table.send("ts", 1, "n", 1, "e", "e1")).isEqualTo(MergeOutcome.LATE_UNVERIFIABLE);
    assertThat(table.send("ts", 1, "n", 1)).isEqualTo(MergeOutcome.LATE_MERGED);
  }

  @Test
  void lateIdsAreForgottenBeforeThoseThatCouldTie() {
    TestTable table = table("STRING", "STRING", 2);
    table.send("ts", 5, "n", 1, "e", "a");
    table.send("ts", 1, "n", 1, "e", "late");
    table.send("ts", 5, "n", 1, "e", "b");
    assertThat(table.send("ts", 5, "n", 1, "e", "a")).isEqualTo(MergeOutcome.DUPLICATE);
  }

  @Test
  void aRefusedEventIsNotRemembered() {
    TestTable table = table("STRING", "STRING", 9);
    table.send("ts", 1, "n", Integer.MAX_VALUE, "e", "a");
    table.refused("ts", 2, "n", 1, "e", "b");
    assertThat(table.send("ts", 2, "n", -1, "e", "b")).isEqualTo(MergeOutcome.APPLIED);
  }

  @ParameterizedTest
  @CsvSource({"STRING", "BYTES"})
  void anEmptyIdIsNoId(String type) {
    TestTable table = table(type, type, 9);
    table.send("ts", 1, "n", 1, "e", "");
    table.send("ts", 2, "n", 1, "e", "");
    assertThat(table.plain(table.row)).contains(entry("n", 2)).doesNotContainKey("seen");
  }
}
