package org.apache.pinot.segment.local.upsert.kit.cli.live;

import com.google.common.base.Stopwatch;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Pause;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.AtExit;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.memory.BackgroundThread;

/**
 * The right to change a table's segments, and the notes by which a later run goes on. The holder
 * writes the record again and again, so another command can tell whether it lives.
 */
public final class Lease implements AutoCloseable {
  static final String NODE = "/batch";
  private static final String HOLDER = "holder";
  private static final long SILENCE_MS = 1000 * Long.getLong("upsertkit.leaseSeconds", 20);
  private static final int BEATS = 5;

  private final TableNode node;
  private final String holder;
  private final ScheduledExecutorService heart = BackgroundThread.named("upsert-kit-lease");
  private final AtExit release;
  private Map<String, String> fields = Map.of();

  /** Waits if the last holder has not let go, and refuses if that one still lives. */
  @SuppressWarnings("FutureReturnValueIgnored") // It ends with its thread.
  public Lease(RunningTable table, String verb, Terminal terminal) {
    node = new TableNode(table, NODE);
    holder =
        "upsert-kit "
            + verb
            + " since "
            + Instant.now()
            + ", process "
            + ProcessHandle.current().pid();
    TableNode.Reading seen = node.read();
    String other = seen.fields().get(HOLDER);
    if (other != null) {
      terminal.note("The table is held by " + other + ". Waiting to see whether that still runs.");
      for (Stopwatch silence = Stopwatch.createStarted();
          silence.elapsed(TimeUnit.MILLISECONDS) < SILENCE_MS;
          Pause.briefly()) {
        requireUnchanged(seen);
      }
    }
    seen.fields().put(HOLDER, holder);
    try {
      node.write(seen);
    } catch (Mistake e) {
      requireUnchanged(seen);
      throw e;
    }
    fields = seen.fields();
    heart.scheduleWithFixedDelay(
        () -> tryTo(same -> {}), SILENCE_MS / BEATS, SILENCE_MS / BEATS, TimeUnit.MILLISECONDS);
    release = new AtExit(this::close);
  }

  private void requireUnchanged(TableNode.Reading seen) {
    TableNode.Reading now = node.read();
    if (now.version() != seen.version()) {
      throw new Refusal(
          "another command is changing this table ("
              + now.fields().getOrDefault(HOLDER, "it has just ended")
              + "); nothing was written");
    }
  }

  /** A lease that is not renewed or released runs out. */
  private void tryTo(Consumer<Map<String, String>> change) {
    try {
      update(change);
    } catch (Mistake | Refusal unheard) {
      // The next write finds out whether the lease has run out.
    }
  }

  /** Before each write to the table. Refuses if another command has taken over. */
  public void renew() {
    update(same -> {});
  }

  public synchronized void update(Consumer<Map<String, String>> change) {
    TableNode.Reading now = node.read();
    if (!holder.equals(now.fields().get(HOLDER))) {
      throw new Refusal(
          "this command stood still for so long that another has taken the table over");
    }
    change.accept(now.fields());
    node.write(now);
    fields = now.fields();
  }

  public synchronized Map<String, String> notes() {
    return Map.copyOf(fields);
  }

  /** ZooKeeper's present time. */
  long clock() {
    renew();
    return node.read().changedAt();
  }

  @Override
  public void close() {
    heart.shutdown();
    release.close();
    tryTo(notes -> notes.remove(HOLDER));
  }
}
