package org.apache.pinot.segment.local.upsert.kit.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ResultTableTest {
  @Test
  void showsMediansTheirRatioAndItsSpread() {
    ResultTable table = new ResultTable();
    table.add("load", Manager.STOCK, List.of(900.0, 1200.0, 3000.0));
    table.add("load", Manager.KIT, List.of(300.0, 200.0, 600.0));
    table.add("spill", Manager.KIT, List.of(0.5));
    assertThat(table.toMarkdown())
        .contains(
            "| Work | Stock | Exact |",
            "| load | 1,200 | 300: 4.0× (3.0 to 6.0) |",
            "| spill |  | 0.50 |");
  }
}
