package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.io.File;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import org.apache.pinot.segment.local.upsert.kit.expiry.Checkpoints;
import org.apache.pinot.segment.local.upsert.kit.expiry.ForgottenRivals;
import org.apache.pinot.segment.local.upsert.kit.expiry.KeyExpiry;
import org.apache.pinot.segment.local.upsert.kit.expiry.Watermark;
import org.apache.pinot.segment.local.upsert.kit.history.PageReleases;
import org.apache.pinot.segment.local.upsert.kit.history.PartitionPages;
import org.apache.pinot.segment.local.upsert.kit.metrics.PartitionMeters;
import org.apache.pinot.segment.local.upsert.kit.partition.Attendance;
import org.apache.pinot.segment.local.upsert.kit.partition.ConsumptionStoppedError;
import org.apache.pinot.segment.local.upsert.kit.partition.Intake;
import org.apache.pinot.segment.local.upsert.kit.partition.Partition;
import org.apache.pinot.segment.local.upsert.kit.partition.PinotServer;
import org.apache.pinot.segment.local.upsert.kit.partition.SegmentJobs;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Ranking;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.local.upsert.kit.view.PartitionViews;
import org.apache.pinot.segment.local.upsert.kit.view.RowJournal;
import org.apache.pinot.segment.local.upsert.kit.visibility.Snapshots;
import org.apache.pinot.segment.local.upsert.kit.visibility.ValidRows;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** Puts one partition of an upsert table together, and takes Pinot's calls for it. */
public final class UpsertPartition {
  public final Partition lifecycle;
  public final PartitionViews views;

  private final UpsertTable table;
  private final PinotServer server;
  private final KeyStore store;
  private final Checkpoints checkpoints;
  private final PartitionPages pages;
  private final BiFunction<Intake, @Nullable ChosenPlan, UpsertEvents> newEvents;
  private final List<UpsertEvents> consumers = new CopyOnWriteArrayList<>();

  // Pinot lets one thread consume at a time.
  private @Nullable UpsertEvents last;
  private @Nullable Thread lastThread;

  public UpsertPartition(
      UpsertTable table, UpsertHost host, PinotServer server, File watermarkFile) {
    this.table = table;
    this.server = server;
    PartitionMeters meters = new PartitionMeters(table.name, server.partition());
    ValidRows validRows = new ValidRows(table.takesSnapshots);
    store = table.keys.newStore(table.budget, validRows);
    SegmentJobs jobs = new SegmentJobs(store);
    Attendance attendance = new Attendance(store, server, /* hasTiers= */ false);
    Ranking ranking = new Ranking(store, table.columns.comparisons(), host::winsTie);
    SegmentCounts counts = new SegmentCounts(store, table);
    Watermark watermark = new Watermark(store, server, table.columns, table.ttls, watermarkFile);
    ForgottenRivals rivals = new ForgottenRivals(store, ranking, validRows, jobs, watermark);
    PageReleases releases = new PageReleases(store, jobs, attendance, validRows);
    pages =
        new PartitionPages(
            store, table.budget, table.merges ? table.stateColumn : Optional::empty, releases);
    checkpoints =
        new Checkpoints(
            store,
            jobs,
            attendance,
            new KeyExpiry(store, watermark, table.ttls, meters),
            rivals,
            releases,
            new Snapshots(store, validRows, server, meters, table.columns.delete() != null));
    RefusedEventLog refusedLog = new RefusedEventLog(table, server);
    UpsertLoads loads =
        new UpsertLoads(
            table,
            store,
            host,
            validRows,
            watermark,
            rivals,
            new RowEntry(store, ranking, counts, validRows, watermark),
            pages);
    UpsertPolicy policy =
        new UpsertPolicy(
            table,
            store,
            loads,
            counts,
            checkpoints,
            meters,
            refusedLog,
            gone -> {
              validRows.forget(gone);
              pages.forget(gone);
              consumers.stream()
                  .filter(events -> events.intake.target == gone)
                  .forEach(UpsertEvents::reportDropped);
              consumers.removeIf(events -> events.intake.target == gone);
            });
    lifecycle =
        new Partition(
            store, server, jobs, attendance, policy, table.images, table.readsStoredRows());
    RowJournal journal = new RowJournal();
    views = new PartitionViews(store, validRows, journal, table.columns, server);
    EventEntry entry = new EventEntry(table, ranking, counts, host, store, journal);
    KeyProbe probe = new KeyProbe(table, store, server);
    table.probes.put(server.partition(), probe);
    newEvents =
        (intake, plan) ->
            new UpsertEvents(
                table,
                intake,
                new PreparedEvent(table, store, ranking, pages, intake.target, plan),
                entry,
                attendance,
                new StrayKeys(table, probe),
                refusedLog,
                () -> server.currentOffsetOf(intake.target.name));
  }

  /** Makes a consuming segment known. It keeps its plan, whatever the config says later. */
  public void consume(MutableSegment segment) {
    ChosenPlan plan = table.merges ? table.plans.apply(segment) : null;
    consumers.add(newEvents.apply(lifecycle.consume(segment), plan));
  }

  /** For an event that this thread is consuming; Pinot names its segment only after the merge. */
  public UpsertEvents eventsOfThisThread(int docId) {
    UpsertEvents known = last;
    if (known == null
        || lastThread != Thread.currentThread()
        || docId == 0
        || !known.intake.target.isConsuming()) {
      List<UpsertEvents> all = List.copyOf(consumers);
      known =
          all.stream()
              .filter(each -> all.size() == 1 || server.isConsumerOf(each.intake.target.name))
              .findFirst()
              .orElseThrow(() -> new ConsumptionStoppedError("an event has no segment", null));
      last = known;
      lastThread = Thread.currentThread();
    }
    return known;
  }

  public Optional<UpsertEvents> eventsOf(String consumingSegment) {
    return consumers.stream()
        .filter(events -> events.intake.target.name.equals(consumingSegment))
        .findFirst();
  }

  /** See {@link MessageSource#reportDropped}. */
  public void reportDropped() {
    consumers.forEach(UpsertEvents::reportDropped);
  }

  /** Whether an event for this consuming segment would wait now. */
  public boolean wouldWait(MutableSegment segment) {
    return consumers.stream()
        .anyMatch(events -> events.intake.target.is(segment) && events.intake.wouldWait());
  }

  public void takeSnapshots() {
    lifecycle.checkpoint(checkpoints::takeSnapshots);
  }

  public void expireKeys() {
    lifecycle.checkpoint(checkpoints::expireKeys);
  }

  /** The rows that are valid in Pinot's bitmaps only because they hold their keys' histories. */
  public MutableRoaringBitmap keptPagesOf(IndexSegment segment) {
    return store.call(
        () -> {
          TrackedSegment tracked = store.find(segment);
          return tracked == null ? new MutableRoaringBitmap() : tracked.validDocs().keptPages();
        });
  }

  public void close() {
    lifecycle.close();
    pages.close();
  }
}
