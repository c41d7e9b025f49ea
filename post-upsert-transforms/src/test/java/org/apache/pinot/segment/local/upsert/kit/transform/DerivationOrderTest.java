package org.apache.pinot.segment.local.upsert.kit.transform;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DerivationOrderTest {
  @Test
  void inputsComeBeforeTheColumnsThatReadThem() {
    DerivationOrder order =
        new DerivationOrder(Map.of("a", Set.of("b", "c"), "b", Set.of("c", "x"), "c", Set.of("x")));
    assertThat(order.columns()).containsExactly("c", "b", "a");
    assertThat(order.cycles()).isEmpty();
  }

  @Test
  void eachCycleIsReportedOnceWithItsPath() {
    DerivationOrder order =
        new DerivationOrder(
            Map.of("a", Set.of("b"), "b", Set.of("c"), "c", Set.of("b"), "d", Set.of("d")));
    assertThat(order.cycles()).containsExactly(List.of("b", "c", "b"), List.of("d", "d"));
  }
}
