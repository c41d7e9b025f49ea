package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import org.apache.pinot.segment.local.upsert.kit.merge.Names;

/** The rules that choose one of two values and so take nothing from an older one. */
public enum Replacement {
  OVERWRITE,
  FORCE_OVERWRITE,
  IGNORE;

  public static Optional<Replacement> named(String name) {
    return Arrays.stream(values())
        .filter(rule -> Names.fold(rule.name()).equals(Names.fold(name)))
        .findFirst();
  }

  public String ruleName() {
    return name().toLowerCase(Locale.ROOT);
  }
}
