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
