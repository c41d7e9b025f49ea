package org.apache.pinot.segment.local.upsert.kit.cli.io;

import java.io.InputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Map;

/**
 * The three standard streams and the environment. Results go to {@link #out}; all else is a note on
 * standard error.
 */
public final class Terminal {
  private static final long PROGRESS_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();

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
  private long lastProgress = System.nanoTime();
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
  public void say(String line) {
    out.println(Text.printable(line));
    out.flush();
  }

  public void note(String line) {
    clearProgress();
    out.flush();
    err.println(Text.printable(line));
    err.flush();
  }

  public void progress(long events) {
    if (showsProgress && System.nanoTime() - lastProgress > PROGRESS_INTERVAL_NANOS) {
      lastProgress = System.nanoTime();
      String line = Text.count(events, "event") + " so far";
      progressWidth = line.length();
      err.print("\r" + line);
      err.flush();
    }
  }

  public void clearProgress() {
    if (progressWidth > 0) {
      err.print("\r" + " ".repeat(progressWidth) + "\r");
      err.flush();
      progressWidth = 0;
    }
  }
}
