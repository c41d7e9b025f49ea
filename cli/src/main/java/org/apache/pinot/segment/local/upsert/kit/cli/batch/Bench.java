package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.embedded.ConsumingSegment;
import org.apache.pinot.segment.local.upsert.kit.embedded.SegmentFactory;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.CheckedPlan;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.Correction;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.apache.pinot.segment.local.upsert.kit.upsert.EventChecks;
import org.apache.pinot.spi.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What one thread needs to treat events as a server does: an empty consuming segment, which gives
 * Pinot's transforms, its defaults and its limits.
 */
public final class Bench implements AutoCloseable {
  private static final int CAPACITY = 100_000;

  public final RowForm form;
  final ConsumingSegment consuming;
  public final EventChecks checks;

  /** Null for a dedup table. */
  public final @Nullable CheckedPlan plan;

  public Bench(RowForm form, Workshop workshop) {
    this.form = form;
    TableDefinition table = form.table;
    plan = table.isDedup() ? null : (CheckedPlan) table.planInEffect();
    SegmentFactory factory =
        new SegmentFactory(table.config(), table.schema(), workshop.newDirectory());
    long now = System.currentTimeMillis();
    consuming = factory.consuming(factory.consumingName(0, now), now, CAPACITY, null);
    checks =
        new EventChecks(
            consuming.getSegment(),
            form.indexed.comparison(),
            table.isPartial() && plan != null ? plan.maxTimeAhead() : Optional.empty());
  }

  Schema schema() {
    return consuming.getSegment().getSegmentMetadata().getSchema();
  }

  public Correction correction(Map<String, Expression> assignments) {
    return Objects.requireNonNull(plan).correction(schema(), assignments, checks::capacityOf);
  }

  @Override
  public void close() {
    consuming.offload();
    consuming.destroy();
  }
}
