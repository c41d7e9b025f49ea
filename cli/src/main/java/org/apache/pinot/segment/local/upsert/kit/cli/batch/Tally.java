package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;

/** What a batch did, or would do. For one thread. */
public final class Tally {
  public static final String EVENTS = "events";
  public static final String REFUSED = "refused";
  public static final String SET_ASIDE = "setAside";
  public static final String INEXACT = "inexact";
  public static final String NEW_KEYS = "newKeys";
  public static final String CHANGED_KEYS = "changedKeys";
  private static final int MOST_SAMPLES = 5;

  /** By one of the names above, or an outcome's. */
  public final Map<String, Long> counts = new HashMap<>();

  public final List<String> samples = new ArrayList<>();

  public void add(String what, long count) {
    counts.merge(what, count, Long::sum);
  }

  public long get(String what) {
    return counts.getOrDefault(what, 0L);
  }

  public void sample(Supplier<String> line) {
    if (samples.size() < MOST_SAMPLES) {
      samples.add(StringUtils.abbreviate(line.get(), 300));
    }
  }

  public void addAll(Tally other) {
    other.counts.forEach(this::add);
    other.samples.forEach(line -> sample(() -> line));
  }
}
