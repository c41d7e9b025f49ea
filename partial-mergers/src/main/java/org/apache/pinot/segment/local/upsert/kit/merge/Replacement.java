package org.apache.pinot.segment.local.upsert.kit.merge;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The rules that choose one of two values and so take nothing from an older one. */
enum Replacement {
  OVERWRITE,
  FORCE_OVERWRITE,
  IGNORE;

  static Optional<Replacement> named(String name) {
    return Arrays.stream(values())
        .filter(rule -> Names.fold(rule.name()).equals(Names.fold(name)))
        .findFirst();
  }

  String ruleName() {
    return name().toLowerCase(Locale.ROOT);
  }
}
