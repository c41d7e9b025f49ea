package org.apache.pinot.segment.local.upsert.kit.cli.io;

import java.io.InputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The three standard streams and the environment. Results go to {@link #out}; all else is a note on
 * standard error.
 */
public final class Terminal {
  private static final long PROGRESS_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();

  private static final int LOGGED_EVERY = 15;

  /** Where standard output goes, which only the launcher can tell. */
  public enum Output {
    TERMINAL,
    PIPE,
    FILE
  }

  public final InputStream in;
  public final PrintWriter out;
  public final PrintWriter err;
  public final Output output;
  public final Map<String, String> environment;

  private final boolean showsProgress;
  private volatile long lastProgress = System.nanoTime();
  private int progressWidth;

  public Terminal(
      InputStream in,
      PrintWriter out,
      PrintWriter err,
      Output output,
      boolean showsProgress,
      Map<String, String> environment) {
    this.in = in;
    this.out = out;
    this.err = err;
    this.output = output;
    this.showsProgress = showsProgress;
    this.environment = environment;
  }

  /** Prints a line of the result at once, with nothing in it that a terminal would act on. */
  public synchronized void say(String line) {
    clearProgress();
    out.println(Text.printable(line));
    out.flush();
  }

  public synchronized void note(String line) {
    clearProgress();
    out.flush();
    err.println(Text.printable(line));
    err.flush();
  }

  public void progress(long events) {
    if (showsProgress && System.nanoTime() - lastProgress > PROGRESS_INTERVAL_NANOS) {
      lastProgress = System.nanoTime();
      showInPlace(Text.count(events, "event") + " so far");
    }
  }

  /** Says how far a long step is: in place on a terminal, and otherwise in a line now and then. */
  public void step(Supplier<String> line) {
    if (System.nanoTime() - lastProgress
        > (showsProgress ? 1 : LOGGED_EVERY) * PROGRESS_INTERVAL_NANOS) {
      lastProgress = System.nanoTime();
      if (showsProgress) {
        showInPlace(line.get());
      } else {
        note(line.get());
      }
    }
  }

  private synchronized void showInPlace(String line) {
    clearProgress();
    progressWidth = line.length();
    err.print(line);
    err.flush();
  }

  public synchronized void clearProgress() {
    if (progressWidth > 0) {
      err.print("\r" + " ".repeat(progressWidth) + "\r");
      err.flush();
      progressWidth = 0;
    }
  }
}
