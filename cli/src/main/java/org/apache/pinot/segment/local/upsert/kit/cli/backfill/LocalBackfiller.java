package org.apache.pinot.segment.local.upsert.kit.cli.backfill;

import java.util.List;
import java.util.Map;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Batch;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BatchResult;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Entry;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.EventSpill;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.EventWork;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Job;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Routing;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RoutingCheck;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentRef;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentSource;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Selection;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Spill;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.StoredRows;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.WordFilter;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.input.EventFile;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;

/** A backfill on this machine's threads and disk. */
final class LocalBackfiller implements Backfiller, Selection {
  private final RowForm form;
  private final Workshop workshop;
  private final Routing routing;
  private final List<String> names;
  private final Map<Integer, EventFile> files;
  private final boolean mayOverlap;
  private final WordFilter wanted = WordFilter.forManyKeys();
  private final Spill events;
  private final StoredRows stored;
  private final Batch batch;
  private boolean isRoutingChecked;

  /** The files are those to read here, each by the place of its name. */
  LocalBackfiller(
      Routing routing,
      Workshop workshop,
      List<String> names,
      Map<Integer, EventFile> files,
      SegmentSource source,
      boolean mayOverlap) {
    if (names.size() > Entry.MOST_SOURCES) {
      throw new Mistake("a backfill takes at most " + Text.count(Entry.MOST_SOURCES, "file"));
    }
    form = routing.form;
    this.routing = routing;
    this.workshop = workshop;
    this.names = names;
    this.files = files;
    this.mayOverlap = mayOverlap;
    events = new Spill(workshop);
    stored = new StoredRows(form, workshop, source, this);
    batch = new Batch(form, workshop, stored, events, names);
  }

  @Override
  public BatchResult read() {
    return new EventSpill(form, workshop, routing, names, this::add).read(files);
  }

  void add(Entry event) {
    wanted.add(event.word());
    events.add(event);
  }

  @Override
  public WordFilter wanted() {
    return wanted;
  }

  @Override
  public BatchResult merge(List<SegmentRef> segments, Job job, boolean builds) {
    events.flush();
    stored.update(segments);
    isRoutingChecked = isRoutingChecked || RoutingCheck.require(routing, stored.copies());
    return batch.run(job, builds, () -> EventWork.of(form, workshop, names.size(), mayOverlap));
  }

  @Override
  public boolean keepsItsWork() {
    return true;
  }

  @Override
  public void close() {
    events.close();
    stored.close();
  }
}
