package org.apache.pinot.segment.local.upsert.kit.unapplied;

import java.nio.charset.StandardCharsets;
import org.apache.pinot.segment.local.upsert.kit.memory.BackgroundThread;
import org.apache.pinot.segment.local.upsert.kit.memory.Chore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies lines to a logger that an operator may turn on. A slow appender holds up only this. */
public final class LoggerFeed {
  /** Outside Pinot's packages and at TRACE, so that no wider setting turns it on by the way. */
  public static final String LOGGER_NAME = "upsertKit.refused";

  private static final Logger LINES = LoggerFactory.getLogger(LOGGER_NAME);
  private static final LineQueue WAITING = new LineQueue();
  private static final Chore LOGGING =
      new Chore(
          BackgroundThread.named("upsert-kit-refused-log"),
          () ->
              WAITING
                  .takeAll()
                  .forEach(line -> LINES.trace("{}", new String(line, StandardCharsets.UTF_8))));

  private LoggerFeed() {}

  static void offer(byte[] line) {
    if (LINES.isTraceEnabled() && WAITING.offer(line)) {
      LOGGING.runWithin(0);
    }
  }
}
