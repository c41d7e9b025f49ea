package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.state.AppliedIds;
import org.apache.pinot.segment.local.upsert.kit.merge.state.RowState;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StateFormat;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Event ids in the state column. */
class StateIdsTest {
  private static TestTable totals(String idType, String... more) {
    return TestTable.withState(
        "n LONG, seen STRING[], e " + idType,
        ArrayUtils.addAll(more, "merge.n=increment", "eventId.column=e", "eventId.keep=3"));
  }

  private static TestTable listing() {
    return new TestTable(
        "n LONG, seen STRING[], e STRING",
        "merge.n=increment",
        "lateEvents=merge",
        "eventId.column=e",
        "eventId.seenColumn=seen",
        "eventId.keep=3");
  }

  private static MergeOutcome send(TestTable table, long time, Object id) {
    return table.send("ts", time, "e", id, "n", 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"STRING", "BYTES", "DOUBLE", "BIG_DECIMAL", "INT", "LONG"})
  void onlyAnEventAtOrBelowTheForgottenTimeIsSkipped(String idType) {
    TestTable table = totals(idType);
    for (int time = 10; time <= 50; time += 10) {
      send(table, time, "" + time);
    }

    assertThat(send(table, 20, "20")).isEqualTo(MergeOutcome.LATE_UNVERIFIABLE);
    assertThat(send(table, 20, "77")).isEqualTo(MergeOutcome.LATE_UNVERIFIABLE);
    assertThat(send(table, 30, "30")).isEqualTo(MergeOutcome.DUPLICATE);
    assertThat(send(table, 21, "77")).isEqualTo(MergeOutcome.LATE_MERGED);
    assertThat(send(table, 21, "77")).isEqualTo(MergeOutcome.LATE_UNVERIFIABLE);
    assertThat(send(table, 99, "50")).isEqualTo(MergeOutcome.DUPLICATE);
    assertThat(table.get("n")).isEqualTo(6L);
  }

  @Test
  void idsAtTheRowsOwnTimeStayUpToTheLimitAndThenEventsAreRefused() {
    TestTable table = totals("STRING");
    RowState full = new RowState();
    full.ids.add(new AppliedIds(false));
    LongStream.range(5, AppliedIds.MOST_AT_ONE_TIME).forEach(id -> full.ids.get(0).add(id, 7L));
    send(table, 7, null);
    table.row.putValue("state", StateFormat.write(full));
    for (int round = 0; round < 2; round++) {
      IntStream.range(0, 5).forEach(id -> send(table, 7, "e" + id));
    }

    assertThat(table.get("n")).isEqualTo(6L);
    assertThat(table.refused("ts", 7, "e", "more").refusalCause())
        .isEqualTo(RefusalCause.TOO_MANY_IDS);
    assertThat(send(table, 8, "more")).isEqualTo(MergeOutcome.APPLIED);
    assertThat(table.state()).isEqualTo("3 event ids, forgotten up to 7");
  }

  @Test
  void runsJoinAcrossGapsAndDoNotWrapAround() {
    TestTable table = totals("LONG");
    for (long id :
        new long[] {Long.MAX_VALUE, Long.MIN_VALUE, Long.MIN_VALUE + 2, Long.MIN_VALUE + 1}) {
      assertThat(send(table, 1, id)).isEqualTo(MergeOutcome.APPLIED);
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
    assertThat(send(table, 4, "late")).isEqualTo(MergeOutcome.LATE_UNVERIFIABLE);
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
  @ValueSource(ints = {2, 5})
  void nothingCountsTwiceOnTheWayOverFromTheListOrBack(int listedEvents) {
    TestTable before = listing();
    IntStream.range(0, listedEvents).forEach(i -> send(before, 10 * i, "e" + i));
    TestTable both = totals("STRING", "eventId.seenColumn=seen").after(before);
    for (int last = listedEvents - 1; last < 9; last++) {
      IntStream.rangeClosed(0, last).forEach(i -> send(both, 10 * i, "e" + i));
    }
    assertThat(both.get("n")).isEqualTo(9L);

    for (TestTable next : List.of(totals("STRING").after(both), listing().after(both))) {
      IntStream.range(0, 10).forEach(i -> send(next, 10 * i, "e" + i));
      assertThat(next.get("n")).isEqualTo(10L);
    }
  }

  @Test
  void aListThatForgotNothingLetsEveryLateEventIn() {
    TestTable before = listing();
    send(before, 50, "e");

    assertThat(send(totals("STRING", "eventId.seenColumn=seen").after(before), 1, "late"))
        .isEqualTo(MergeOutcome.LATE_MERGED);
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

  @Test
  void theEstimateIsCloseToWhatABusyKeyHolds() {
    TestTable table = TestTable.withState("e STRING", "eventId.column=e");
    IntStream.range(0, 300)
        .forEach(i -> table.send("ts", 1_767_261_600_000L + 20_000L * i, "e", "e" + i));

    assertThat((long) ((byte[]) table.row.getValue("state")).length)
        .isCloseTo(
            table.plan().state().orElseThrow().estimateBytes(300), Percentage.withPercentage(3));
  }
}
