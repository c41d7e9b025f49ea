package org.apache.pinot.segment.local.upsert.kit.upsert;

import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.jspecify.annotations.Nullable;

/** The plan by which one consuming segment merges, and which settings it came from. */
public final class ChosenPlan {
  /** The names are part of what the SQL function {@code upsertKitPlan} answers. */
  public enum Source {
    PLAIN,
    NEXT,
    /** The config has mistakes, so the rules that ran before go on. */
    EARLIER
  }

  public final String segment;
  public final long creationTime;
  public final MergePlan plan;
  public final Source source;

  /** Why the segment may take no event, if Pinot would store its rows in a way that spoils them. */
  final @Nullable String obstacle;

  public ChosenPlan(
      String segment, long creationTime, MergePlan plan, Source source, @Nullable String obstacle) {
    this.obstacle = obstacle;
    this.segment = segment;
    this.creationTime = creationTime;
    this.plan = plan;
    this.source = source;
  }
}
