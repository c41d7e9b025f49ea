package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import com.google.common.collect.ImmutableMap;
import java.util.Map;

/** What a table does with an update: its settings here, and its meaning in {@link Model}. */
public enum Merging {
  FULL(Map.of()),
  /** Pinot's strategies: the amount adds up, and a late event is dropped. */
  PARTIAL(Map.of()),
  /** Also merges late events, ignores repeats and derives a column. */
  RULES(rules("increment", "amount * 2")),
  OTHER_RULES(rules("max", "amount + 1")),
  /** As RULES; the name follows event time, deletes are final, and large amounts are refunds. */
  BY_TIME(
      ImmutableMap.<String, String>builder()
          .putAll(RULES.settings)
          .put("merge.name", "latest")
          .put("deletes", "fence")
          .put("retractIf", "amount > " + Model.LARGEST_PAYMENT)
          .build());

  private final Map<String, String> settings;

  Merging(Map<String, String> settings) {
    this.settings = settings;
  }

  private static Map<String, String> rules(String amount, String derived) {
    return Map.of(
        "merge.amount",
        amount,
        "transform.derived",
        derived,
        "lateEvents",
        "merge",
        "eventId.column",
        "event_id",
        "stateColumn",
        "state");
  }

  public Map<String, String> settings() {
    return settings;
  }

  public boolean needsKit() {
    return !settings.isEmpty();
  }
}
