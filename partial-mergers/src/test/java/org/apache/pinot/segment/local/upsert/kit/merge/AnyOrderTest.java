package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Columns that a retraction or a placeholder passes by still get the in-order value. */
class AnyOrderTest {
  private static final String COLUMNS = "e INT, v INT, w INT, x STRING, y STRING, back BOOLEAN";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sequence.v=x,y;unavailableValue=same",
        "sequence.v,w=x,y;unavailableValue=same;retractIf=back",
        "sequence.v=x,y;retractIf=back;merge.x=overwrite(retract=ignore)",
        "sequence.v=x,y;retractIf=back;merge.y=expr: upper(x)",
        "merge.y=expr: upper(x)",
        "merge.y=expr: upper(x);retractIf=back"
      })
  void aShuffledHistoryGivesTheRowOfTheSortedOne(String settings) {
    String[] all = (settings + ";eventId.column=e").split(";");
    for (int seed = 0; seed < 150; seed++) {
      Random random = new Random(seed);
      List<Object[]> events = new ArrayList<>();
      for (int i = 0; i < 7; i++) {
        events.add(event(i, random));
      }
      Map<String, Object> inOrder = rowOf(events, all);
      Collections.shuffle(events, random);

      assertThat(rowOf(events, all)).as("seed %d", seed).isEqualTo(inOrder);
    }
  }

  @Test
  void aGroupTakesTheValueOfTheHighestVersionThatHasOne() {
    TestTable table = TestTable.withState(COLUMNS, "sequence.v=x", "unavailableValue=same");
    table.send("ts", 1, "v", 1, "x", "first");
    table.send("ts", 2, "v", 4, "x", "same");
    table.send("ts", 3, "v", 3, "x", "third");
    table.send("ts", 4, "v", 2, "x", "second");

    assertThat(table.plain(table.row)).containsEntry("v", 4).containsEntry("x", "third");
  }

  @Test
  void withSeveralComparisonColumnsALateEventLosesAtAnEqualVersion() {
    TestTable table = TestTable.withState(COLUMNS, "sequence.v=x");
    table.upsert.setComparisonColumns(List.of("ts", "w"));
    table.send("ts", 9, "v", 1, "x", "newer");
    table.send("ts", 5, "v", 1, "x", "older");

    assertThat(table.get("x")).isEqualTo("newer");
    assertThat(table.dependedOnOrder()).isTrue();
  }

  private static Object[] event(int number, Random random) {
    String[] values = {null, "same", "same", "a" + number, "b" + number};
    return new Object[] {
      "ts",
      number / 2,
      "e",
      number,
      "v",
      random.nextInt(5) == 0 ? null : random.nextInt(3),
      "w",
      random.nextInt(2),
      "x",
      values[random.nextInt(values.length)],
      "y",
      values[random.nextInt(values.length)],
      "back",
      random.nextInt(4) == 0,
      "gone",
      number < 6 && random.nextInt(8) == 0
    };
  }

  private static Map<String, Object> rowOf(List<Object[]> events, String[] settings) {
    TestTable table = TestTable.withState(COLUMNS, settings);
    events.forEach(table::send);
    return table.withoutState(table.row);
  }
}
