package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Event ids in the state column. */
class EventIdsTest {
  private static TestTable totals(String idType, String... more) {
    return TestTable.withState(
        "n LONG, e " + idType,
        ArrayUtils.addAll(more, "merge.n=increment", "eventId.column=e", "eventId.keep=3"));
  }

  private static MergeOutcome send(TestTable table, long time, Object id) {
    return table.send("ts", time, "e", id, "n", 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"STRING", "BYTES", "DOUBLE", "BIG_DECIMAL", "INT", "LONG"})
  void anEventOlderThanTheRowsIdsCountsOnce(String idType) {
    TestTable table = totals(idType);
    for (int time = 10; time <= 48; time += 2) {
      send(table, time, "" + time);
    }

    assertThat(send(table, 20, "20")).isEqualTo(MergeOutcome.DUPLICATE);
    assertThat(send(table, 20, "77")).isEqualTo(MergeOutcome.LATE_MERGED);
    assertThat(send(table, 20, "77")).isEqualTo(MergeOutcome.DUPLICATE);
    assertThat(table.get("n")).isEqualTo(21L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"STRING", "LONG"})
  void withoutItsPagesAnOldEventIsSetAsideAndANewOneApplies(String idType) {
    TestTable table = totals(idType);
    IntStream.range(0, 30).forEach(i -> send(table, i, "" + 2 * i));
    table.pages.clear();

    assertThat(send(table, 5, "10")).isEqualTo(MergeOutcome.LATE_UNVERIFIABLE);
    assertThat(send(table, 5, "11")).isEqualTo(MergeOutcome.LATE_UNVERIFIABLE);
    assertThat(send(table, 31, "13")).isEqualTo(MergeOutcome.APPLIED);
    assertThat(table.get("n")).isEqualTo(31L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"STRING", "LONG"})
  void aRecentEventIsKnownUnderANewTimeAlsoAcrossADelete(String idType) {
    TestTable table =
        TestTable.withState("n LONG, e " + idType, "merge.n=increment", "eventId.column=e");
    for (int i = 0; i < 400; i++) {
      table.send("ts", i, "e", "" + 2 * i, "n", 1, "gone", i == 250);
      assertThat(send(table, i + 1, "" + 2 * Math.max(0, i - 99)))
          .as("%d", i)
          .isEqualTo(MergeOutcome.DUPLICATE);
    }

    assertThat(table.get("n")).isEqualTo(149L);
  }

  @Test
  void anyNumberOfEventsMayShareATime() {
    TestTable table =
        TestTable.withState("n LONG, e STRING", "merge.n=increment", "eventId.column=e");
    for (int round = 0; round < 2; round++) {
      IntStream.range(0, 12_000).forEach(id -> send(table, 7, "e" + id));
    }

    assertThat(table.get("n")).isEqualTo(12_000L);
    assertThat(table.pagesRead).isLessThan(12_000);
  }

  @Test
  void numberedEventsWithFewGapsAreSentAgainInLinearTime() {
    TestTable table =
        TestTable.withState("n LONG, e LONG", "merge.n=increment", "eventId.column=e");
    for (int round = 0; round < 2; round++) {
      IntStream.range(0, 10_000).forEach(i -> send(table, i, i + i / 50));
    }

    assertThat(table.get("n")).isEqualTo(10_000L);
    assertThat(table.pagesRead).isLessThan(3 * table.pages.size());
  }

  @Test
  void aBackfillWithDeletesReadsTheNewerPagesOnce() {
    TestTable table =
        TestTable.withState("n LONG, e STRING", "merge.n=increment", "eventId.column=e");
    IntStream.range(5000, 10_000).forEach(i -> send(table, i, "e" + i));
    int newerPages = table.pages.size();
    table.pagesRead = 0;
    for (int i = 0; i < 2010; i++) {
      table.send("ts", i, "e", "e" + i, "n", 1, "gone", i % 50 == 49);
    }

    assertThat(table.get("n")).isEqualTo(5010L);
    assertThat(table.pagesRead).isLessThan(10 * newerPages);
    assertThat(table.pages.size()).isLessThan(newerPages + 4);
  }

  @Test
  void runsJoinAcrossGapsAndDoNotWrapAround() {
    TestTable table = totals("LONG");
    for (long id :
        new long[] {Long.MAX_VALUE, Long.MIN_VALUE, Long.MIN_VALUE + 2, Long.MIN_VALUE + 1}) {
      assertThat(send(table, 1, id)).isNotEqualTo(MergeOutcome.DUPLICATE);
    }

    assertThat(table.state())
        .isEqualTo("event ids -9223372036854775808 to -9223372036854775806, 9223372036854775807");
  }

  @Test
  void anEventThatMergeIfTurnedDownIsNotJudgedAgain() {
    TestTable table = totals("STRING", "mergeIf=prev.n > 1 OR e = 'open'");
    send(table, 5, "first");
    assertThat(send(table, 6, "early")).isEqualTo(MergeOutcome.CONDITION_FAILED);
    assertThat(send(table, 4, "late")).isEqualTo(MergeOutcome.CONDITION_FAILED);
    send(table, 7, "open");

    assertThat(send(table, 6, "early")).isEqualTo(MergeOutcome.DUPLICATE);
    assertThat(send(table, 4, "late")).isEqualTo(MergeOutcome.DUPLICATE);
    assertThat(table.get("n")).isEqualTo(2L);
  }

  @Test
  void aQuietProducersLastEventIsNotForgottenForABusyOnes() {
    TestTable table = totals("STRING");
    table.addColumns("other LONG");
    table.upsert.setComparisonColumns(List.of("ts", "other"));
    table.send("other", 900, "e", "quiet", "n", 1);
    IntStream.range(0, 9).forEach(time -> send(table, time, "e" + time));

    assertThat(table.send("other", 900, "e", "quiet", "n", 1)).isEqualTo(MergeOutcome.DUPLICATE);
    assertThat(table.send("other", 1, "e", "late", "n", 1)).isEqualTo(MergeOutcome.LATE_MERGED);
    assertThat(table.get("n")).isEqualTo(11L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRowWithoutIdsMayHoldAnyEventUpToItsTime(boolean hasState) {
    TestTable before =
        hasState
            ? TestTable.withState("n LONG, e STRING", "merge.n=increment")
            : new TestTable("state BYTES, n LONG, e STRING", "merge.n=increment");
    send(before, 10, "first");
    send(before, 20, "second");
    TestTable table = totals("STRING").after(before);
    for (int round = 0; round < 2; round++) {
      assertThat(send(table, 10, "first")).isEqualTo(MergeOutcome.LATE_UNVERIFIABLE);
      assertThat(send(table, 20, "second")).isEqualTo(MergeOutcome.LATE_UNVERIFIABLE);
      send(table, 30, "third");
    }
    assertThat(send(table, 21, "late")).isEqualTo(MergeOutcome.LATE_MERGED);
    assertThat(table.get("n")).isEqualTo(4L);
  }

  @Test
  void tombstonesAndRevivedRowsCarryTheIds() {
    TestTable table = totals("STRING");
    send(table, 1, "add");
    table.send("ts", 1, "gone", true, "e", "delete");
    assertThat(send(table, 1, "add")).isEqualTo(MergeOutcome.DUPLICATE);
    assertThat(table.get("gone")).isEqualTo(1);
    send(table, 1, "revive");
    assertThat(table.send("ts", 1, "gone", true, "e", "delete")).isEqualTo(MergeOutcome.DUPLICATE);
    assertThat(table.plain(table.row)).containsEntry("n", 1L).doesNotContainKey("gone");
  }

  @Test
  void aRefusedEventIsNotRemembered() {
    TestTable table = totals("STRING");
    table.send("ts", 1, "n", Long.MAX_VALUE, "e", "a");
    table.refused("ts", 2, "n", 1, "e", "b");
    assertThat(table.send("ts", 2, "n", -1, "e", "b")).isEqualTo(MergeOutcome.APPLIED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"STRING", "BYTES"})
  void anEmptyIdIsNoId(String type) {
    TestTable table = totals(type);
    send(table, 1, "");
    send(table, 2, "");
    assertThat(table.get("n")).isEqualTo(2L);
  }

  @Test
  void idsOfAnotherKindAndEventsThatAnotherManagerMergedCountAsForgotten() {
    TestTable numbered = totals("LONG");
    send(numbered, 10, 1);
    TestTable hashed = totals("STRING").after(numbered);
    assertThat(send(hashed, 10, "1")).isEqualTo(MergeOutcome.LATE_UNVERIFIABLE);

    numbered.row.putValue("ts", 30L);
    assertThat(send(numbered, 20, 2)).isEqualTo(MergeOutcome.LATE_UNVERIFIABLE);
    assertThat(send(numbered, 31, 4)).isEqualTo(MergeOutcome.APPLIED);
  }

  @Test
  void anEventsOwnStateIsNeverStored() {
    TestTable table = totals("STRING");
    table.send("ts", 5, "e", "a", "state", "ffff");
    GenericRow repeat = table.event(TestTable.fields("ts", 4, "e", "a", "state", "ffff"));
    table.merge(repeat);

    assertThat(table.state()).isEqualTo("1 event id");
    assertThat(repeat.isNullValue("state")).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"100", "10000"})
  void aBusyKeysStateStaysSmallAndCloseToTheEstimate(String keep) {
    TestTable table =
        TestTable.withState(
            "n LONG, e STRING", "merge.n=increment", "eventId.column=e", "eventId.keep=" + keep);
    double average =
        IntStream.range(0, 3000)
            .map(
                i -> {
                  table.send("ts", 1_767_261_600_000L + 2000L * i, "e", "e" + i, "n", 1 + i % 500);
                  return ((byte[]) table.row.getValue("state")).length;
                })
            .average()
            .orElseThrow();

    assertThat(average)
        .isLessThan(400)
        .isCloseTo(
            table.plan().state().orElseThrow().estimateBytes(3000), Percentage.withPercentage(10));
  }
}
