package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.merge.Names;

/** {@code latest} and {@code earliest}. They need each value's time, so they have no combiner. */
public enum TimeRule {
  LATEST,
  EARLIEST;

  public static final String BY = "by";
  static final Set<String> OPTIONS = Set.of(BY, AppendRule.LIMIT);

  static Optional<TimeRule> named(String name) {
    return Arrays.stream(values())
        .filter(rule -> rule.ruleName().equals(Names.fold(name)))
        .findAny();
  }

  public String ruleName() {
    return name().toLowerCase(Locale.ROOT);
  }
}
