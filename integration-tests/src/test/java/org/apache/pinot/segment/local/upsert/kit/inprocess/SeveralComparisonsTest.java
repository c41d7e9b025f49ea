package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.apache.pinot.segment.local.upsert.kit.inprocess.TestTable.send;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A FULL table whose producers each set a comparison column of their own. */
class SeveralComparisonsTest {
  @TempDir Path directory;

  /**
   * The model keeps each producer's highest value, and the last event that was not behind its own.
   */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5})
  void noOlderOrDeletedRowComesBack(int seed) {
    Random random = new Random(seed);
    TestTable definition =
        new TestTable("FULL", "id INT", "u LONG", "v LONG", "w STRING", "n INT", "gone BOOLEAN")
            .upsert("comparisonColumns", List.of("u", "v", "w"))
            .upsert("deleteRecordColumn", "gone")
            .upsert("enableCommitTimeCompaction", seed == 4)
            .indexing("nullHandlingEnabled", seed % 2 == 0)
            .layout(seed);
    Map<List<Object>, Integer> highest = new HashMap<>();
    Map<Object, Object> expected = new HashMap<>();
    try (EmbeddedTable table = definition.open(directory)) {
      for (int n = 0; n < 240; n++) {
        int id = random.nextInt(6);
        String column = List.of("u", "v", "w").get(random.nextInt(3));
        int version = n / 8 + random.nextInt(6);
        boolean gone = random.nextInt(5) == 0;
        // Text that sorts after "null", which stands for NULL where that is not kept.
        Object value = column.equals("w") ? "v%03d".formatted(version) : version;
        send(table, "id", id, column, value, "n", n, "gone", gone);
        if (highest.merge(List.of(id, column), version, Math::max) == version) {
          expected.put(id, gone ? null : n);
        }
        if (n % 12 == 11) {
          change(table, random);
        }
        assertThat(
                table.rows().stream().collect(Collectors.toMap(r -> r.get("id"), r -> r.get("n"))))
            .as("after event %d", n)
            .isEqualTo(Maps.filterValues(expected, Objects::nonNull));
      }
    }
  }

  private static void change(EmbeddedTable table, Random random) {
    List<String> segments = new ArrayList<>(table.finishedSegments());
    Collections.shuffle(segments, random);
    int kind = segments.isEmpty() ? 0 : random.nextInt(6);
    if (kind < 2) {
      table.commit();
    } else if (kind == 2) {
      table.commitFirst(random.nextInt(table.uncommittedEvents() + 1));
    } else if (kind == 3) {
      table.reload(segments.get(0));
    } else {
      segments.add(random.nextInt(segments.size()), EmbeddedTable.CONSUME);
      table.restart(segments);
    }
  }
}
