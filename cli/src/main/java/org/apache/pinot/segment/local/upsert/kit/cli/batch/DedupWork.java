package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.jspecify.annotations.Nullable;

/** Keeps the first event of each key that a dedup table lacks, and the first after each TTL. */
final class DedupWork implements KeyWork {
  private final RowForm form;
  private final FileMerge files;
  private final double ttl;

  /** A time that is ahead of the clock ends no TTL. */
  private final double present;

  DedupWork(RowForm form, Workshop workshop) {
    this.form = form;
    files = new FileMerge(form, workshop, false);
    ttl = form.table.metadataTtl();
    long now = System.currentTimeMillis();
    present = form.table.keySettings().futureLimit.highestFor(now, now);
  }

  @Override
  public void run(List<StoredKey> stored, Iterator<Entry> events, SliceOutput output) {
    Map<ByteBuffer, Double> times = new HashMap<>(2);
    stored.forEach(key -> times.put(ByteBuffer.wrap(key.key), timeOf(key.holder().values())));
    files.run(
        events,
        (event, values) -> {
          Double seen = times.get(ByteBuffer.wrap(event.key()));
          double time = timeOf(values);
          if (seen == null || (ttl > 0 && time <= present && seen < time - ttl)) {
            times.put(ByteBuffer.wrap(event.key()), time);
            output.add(values);
            output.noteChange(null, values);
          } else {
            output.tally.add(MergeOutcome.DUPLICATE.name(), 1);
          }
        });
  }

  private double timeOf(@Nullable Object[] row) {
    return form.indexed.comparisons().toDouble(form.comparisonOf(row));
  }

  @Override
  public void close() {
    files.close();
  }
}
