package org.apache.pinot.segment.local.upsert.kit.merge;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeSet;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds the name that a user probably meant. */
public final class Names {
  private Names() {}

  /** The known name closest to the given one, ignoring letter case; empty when none is close. */
  public static Optional<String> nearest(String name, Collection<String> known) {
    String typed = name.strip().toLowerCase(Locale.ROOT);
    LevenshteinDistance distance = new LevenshteinDistance(Math.max(2, typed.length() / 3));
    String nearest = null;
    int fewestEdits = Integer.MAX_VALUE;
    for (String candidate : new TreeSet<>(known)) {
      int edits = distance.apply(typed, candidate.toLowerCase(Locale.ROOT));
      if (edits >= 0 && edits < fewestEdits) {
        nearest = candidate;
        fewestEdits = edits;
      }
    }
    return Optional.ofNullable(nearest);
  }

  /** One spelling for forceOverwrite, FORCE_OVERWRITE and force-overwrite. */
  public static String fold(String name) {
    return name.replaceAll("[\\s_-]", "").toLowerCase(Locale.ROOT);
  }

  /** The remedy for an unknown name: the nearest known one, or else the fallback. */
  public static String suggest(String name, Collection<String> known, String fallback) {
    return nearest(name, known).map(match -> "The nearest is '" + match + "'").orElse(fallback);
  }

  /** As {@link #suggest}, listing the known names when none is close. */
  public static String suggestOrList(String name, Collection<String> known) {
    return suggest(name, known, "Use one of " + String.join(", ", new TreeSet<>(known)));
  }
}
