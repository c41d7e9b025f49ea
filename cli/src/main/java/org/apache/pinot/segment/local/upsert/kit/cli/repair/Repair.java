package org.apache.pinot.segment.local.upsert.kit.cli.repair;

import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Batch;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BatchResult;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Job;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Rewrites;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentRef;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentSource;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.StoredRows;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Tally;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.jspecify.annotations.Nullable;

/** Works a statement out on copies of a table's segments. */
public final class Repair implements AutoCloseable {
  public static final String VERB = "sql";

  private final RowForm form;
  private final Change change;
  private final Workshop workshop;
  private final StoredRows stored;

  /** What {@link #run} has found must change in stored segments. */
  public final Rewrites rewrites;

  /** A statement that cannot work is refused here. */
  public Repair(
      RowForm form,
      Change change,
      @Nullable KeyList keys,
      SegmentSource source,
      Workshop workshop) {
    this.form = form;
    this.change = change;
    this.workshop = workshop;
    stored = new StoredRows(form, workshop, source, new RowFilter(form, change, keys));
    rewrites = new Rewrites(form, workshop, stored.copies());
    new ChangeWork(form, change, rewrites, workshop).close();
  }

  /** What is read before a pause need not be read during it. */
  public void read(List<SegmentRef> segments) {
    stored.update(segments);
  }

  /** Once, on the segments that were read last. */
  public BatchResult run(Job job) {
    return new Batch(form, workshop, stored)
        .run(job, true, () -> new ChangeWork(form, change, rewrites, workshop));
  }

  public String describe(BatchResult result) {
    return (change.deletes() ? "Deleted " : "Updated ")
        + Text.count(result.tally().get(Tally.CHANGED_KEYS), "row")
        + ".";
  }

  @Override
  public void close() {
    rewrites.close();
    stored.close();
  }
}
