package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.jspecify.annotations.Nullable;

/** A plan in words that do not depend on how its settings were spelled or ordered. */
final class Description {
  private static final long FIFTY_THREE_BITS = (1L << 53) - 1;

  private final Map<String, String> settings = new TreeMap<>();
  private final Map<String, String> rules = new HashMap<>();

  private final Map<String, String> inputs = new HashMap<>();
  private @Nullable StateContents state;

  void setting(String key, Object value) {
    settings.put(key, value.toString());
  }

  void rule(Column column, String words) {
    rules.put(column.name, words);
  }

  void input(Column column, String expression) {
    setting(Setting.INPUT.key + column.name, expression);
    inputs.put(column.name, expression);
  }

  void state(Column column, int keep) {
    state = new StateContents(column.name, keep);
    rule(column, "the row's state");
  }

  Optional<StateContents> state() {
    return Optional.ofNullable(state);
  }

  Optional<String> ruleOf(String column) {
    return Optional.ofNullable(rules.get(column))
        .map(rule -> inputs.containsKey(column) ? rule + " of " + inputs.get(column) : rule);
  }

  String oneLine() {
    return settings.entrySet().stream()
        .map(setting -> setting.getKey() + "=" + setting.getValue())
        .collect(Collectors.joining("; "))
        .replace("\n", "\\n")
        .replace("\r", "\\r");
  }

  long fingerprint() {
    return Hashing.sha256().hashString(oneLine(), StandardCharsets.UTF_8).asLong()
        & FIFTY_THREE_BITS;
  }
}
