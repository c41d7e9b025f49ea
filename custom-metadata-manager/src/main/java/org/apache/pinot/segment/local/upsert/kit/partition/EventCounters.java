package org.apache.pinot.segment.local.upsert.kit.partition;

import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;

/** What became of a table's events since its manager started. */
public final class EventCounters {
  private final LongAdder[] outcomes = new LongAdder[MergeOutcome.values().length];
  private final LongAdder[] refusals = new LongAdder[RefusalCause.values().length];

  public EventCounters() {
    Arrays.setAll(outcomes, i -> new LongAdder());
    Arrays.setAll(refusals, i -> new LongAdder());
  }

  void count(MergeOutcome outcome) {
    outcomes[outcome.ordinal()].increment();
  }

  void count(RefusalCause cause) {
    refusals[cause.ordinal()].increment();
  }

  public long of(MergeOutcome outcome) {
    return outcomes[outcome.ordinal()].sum();
  }

  public long of(RefusalCause cause) {
    return refusals[cause.ordinal()].sum();
  }
}
