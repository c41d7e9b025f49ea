package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.cli.input.EventFile;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputEvent;
import org.apache.pinot.segment.local.upsert.kit.cli.input.LazyEvent;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.partition.Intake;
import org.apache.pinot.segment.local.upsert.kit.upsert.EventValues;
import org.apache.pinot.segment.local.upsert.kit.upsert.RefusedEventLog;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/** Reads files of events on all threads, runs the table's transforms, and hands on each row. */
public final class EventSpill {
  private static final int EVENTS_AT_ONCE = 512;

  /** Bounds what waits for a thread, since one event may have megabytes. */
  private static final long BYTES_AT_ONCE = 1 << 20;

  private static final int UNREADABLE_AT_START = 20;

  /** Room for the rows that one event is unnested into. */
  private static final int ROW_BITS = 8;

  /** The sum of the events' hashes as they were read, which no config, clock or order changes. */
  public static final String DIGEST = "digest";

  public static final String ROWS = "rows";
  public static final String WITH_KEY = "withKey";

  private final RowForm form;
  private final Workshop workshop;
  private final Routing routing;
  private final Consumer<Entry> sink;
  private final RejectedEvents rejected;
  private final Map<Thread, Worker> workers = new ConcurrentHashMap<>();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final AtomicLong count = new AtomicLong();

  /** The sink is called on any threads. */
  public EventSpill(
      RowForm form, Workshop workshop, Routing routing, List<String> names, Consumer<Entry> sink) {
    this.form = form;
    this.workshop = workshop;
    this.routing = routing;
    this.sink = sink;
    rejected = new RejectedEvents(form, names, workshop);
  }

  /** Takes each file by the place of its name. */
  public BatchResult read(Map<Integer, EventFile> files) {
    int readers = Math.min(files.size(), Math.max(1, workshop.threads / 2));
    int helpers = workshop.threads - readers;
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            Math.max(1, helpers),
            Math.max(1, helpers),
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(4 * workshop.threads),
            new ThreadPoolExecutor.CallerRunsPolicy());
    try {
      workshop.map(
          readers,
          "Reading files",
          List.copyOf(files.entrySet()),
          file -> read(file.getKey(), file.getValue(), helpers == 0 ? Runnable::run : pool));
    } finally {
      pool.shutdown();
      Uninterruptibles.awaitTerminationUninterruptibly(pool);
      workers.values().forEach(worker -> worker.bench.close());
      rejected.close();
    }
    Throwable first = failure.get();
    if (first != null) {
      Throwables.throwIfUnchecked(first);
    }
    return BatchResult.of(
        Stream.concat(
                Stream.of(new BatchResult(List.of(), new Tally(), rejected.files())),
                workers.values().stream()
                    .map(worker -> new BatchResult(List.of(), worker.tally, List.of())))
            .toList());
  }

  private long read(int source, EventFile file, Executor pool) {
    Reading reading = new Reading(source, file, pool);
    file.readLazily(reading);
    reading.handOver();
    return reading.first;
  }

  private final class Reading implements Predicate<LazyEvent> {
    private final int source;
    private final EventFile file;
    private final Executor pool;
    private List<LazyEvent> events = new ArrayList<>();
    private long bytes;
    private long first;

    Reading(int source, EventFile file, Executor pool) {
      this.source = source;
      this.file = file;
      this.pool = pool;
    }

    @Override
    public boolean test(LazyEvent event) {
      events.add(event);
      bytes += event.bytes();
      if (first == 0
          && events.size() == UNREADABLE_AT_START
          && events.stream().allMatch(each -> each.get().unreadable() != null)) {
        throw new Mistake(
            "none of the first "
                + UNREADABLE_AT_START
                + " lines of "
                + file
                + " is an event: "
                + event.get().unreadable());
      } else if (events.size() == EVENTS_AT_ONCE || bytes >= BYTES_AT_ONCE) {
        handOver();
      }
      return failure.get() == null;
    }

    void handOver() {
      List<LazyEvent> some = events;
      long start = first;
      pool.execute(() -> work(source, start, some));
      first += some.size();
      events = new ArrayList<>(EVENTS_AT_ONCE);
      bytes = 0;
    }
  }

  private void work(int source, long first, List<LazyEvent> events) {
    try {
      Worker worker = workers.computeIfAbsent(Thread.currentThread(), unused -> new Worker());
      for (int i = 0; i < events.size(); i++) {
        worker.take(source, (first + i) << ROW_BITS, events.get(i));
      }
      worker.settle();
      long all = count.addAndGet(events.size());
      workshop.terminal.step(() -> "Reading: " + Text.count(all, "event"));
    } catch (RuntimeException | Error e) {
      failure.compareAndSet(null, e);
    }
  }

  /** The table's time column, if that alone orders a key's events. */
  private @Nullable String comparedTime() {
    String time = form.table.config().getValidationConfig().getTimeColumnName();
    return !form.table.isDedup()
            && form.indexed.comparison().equals(Collections.singletonList(time))
        ? time
        : null;
  }

  private final class Worker {
    final Bench bench = new Bench(form, workshop);
    final Tally tally = new Tally();
    private final boolean isDedup = form.table.isDedup();
    private final @Nullable String comparedTime = comparedTime();
    private long events;
    private long rows;
    private long withKey;
    private long digest;

    void take(int source, long place, LazyEvent read) {
      InputEvent event = read.get();
      if (event.isTombstone()) {
        return;
      }
      events++;
      digest += read.digest().getAsLong();
      String unreadable = event.unreadable();
      if (unreadable != null) {
        refuse(source, place, event, RefusedEventLog.DROPPED_BY_PINOT, unreadable);
        return;
      }
      List<GenericRow> rows;
      try {
        rows = bench.consuming.transform(event.fields());
      } catch (RuntimeException e) {
        refuse(source, place, event, RefusalCause.BAD_VALUE.name(), Text.reason(e));
        return;
      }
      for (int i = 0; i < rows.size(); i++) {
        try {
          add(source, place + Math.min(i, (1 << ROW_BITS) - 1), event.line(), rows.get(i));
        } catch (EventRefusedException refusal) {
          tally.add(Tally.REFUSED, 1);
          rejected.add(
              source,
              place + i,
              event.line(),
              refusal.refusalCause().name(),
              Text.reason(refusal),
              EventValues.of(rows.get(i), bench.schema()),
              Map.of("column", refusal.column()));
        }
      }
    }

    private void add(int source, long place, long line, GenericRow row) {
      int clock = form.comparisonColumns.size() > 1 ? form.clockOf(form.ofEvent(row)) : 0;
      if (clock == RowForm.NONE) {
        throw new EventRefusedException(
            String.join(", ", form.indexed.comparison()),
            RefusalCause.BAD_VALUE,
            "an event must set exactly one comparison column",
            null);
      }
      if (comparedTime != null && row.isNullValue(comparedTime)) {
        // Pinot would take the present time, and so put it after all of its key's real events.
        throw new EventRefusedException(
            comparedTime, RefusalCause.BAD_VALUE, "the event has no time", null);
      }
      bench.checks.check(row, clock);
      @Nullable Object[] values = isDedup ? form.asStored(row) : form.ofEvent(row);
      routing
          .missingIn(values)
          .ifPresent(
              column -> {
                throw new EventRefusedException(
                    column,
                    RefusalCause.BAD_VALUE,
                    "the event's partition depends on this column, which is NULL",
                    null);
              });
      byte[] key = form.keyOf(values);
      Intake.requireStorable(form.indexed.key(), key);
      byte[] bytes = form.encode(values);
      long word = Words.of(routing.partitionOf(values), Words.hashOf(key));
      withKey += withKey == 0 && form.indexed.key().stream().allMatch(row::isNullValue) ? 0 : 1;
      rows++;
      sink.accept(new Entry(word, source, place, line, key, bytes));
    }

    private void refuse(int source, long place, InputEvent event, String cause, String reason) {
      tally.add(Tally.REFUSED, 1);
      rejected.add(source, place, event.line(), cause, reason, event.fields(), Map.of());
    }

    void settle() {
      tally.counts.putAll(
          Map.of(Tally.EVENTS, events, ROWS, rows, WITH_KEY, withKey, DIGEST, digest));
    }
  }
}
