package org.apache.pinot.segment.local.upsert.kit.memory;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** One thread for the whole server, alive only while it has work. */
public final class BackgroundThread {
  /** Gives back the memory of keys that are gone. */
  public static final ScheduledThreadPoolExecutor UPKEEP = named("upsert-kit-upkeep");

  private BackgroundThread() {}

  public static ScheduledThreadPoolExecutor named(String name) {
    ScheduledThreadPoolExecutor thread =
        new ScheduledThreadPoolExecutor(
            1, new ThreadFactoryBuilder().setDaemon(true).setNameFormat(name).build());
    thread.setKeepAliveTime(10, TimeUnit.SECONDS);
    thread.allowCoreThreadTimeOut(true);
    thread.setRemoveOnCancelPolicy(true);
    return thread;
  }

  /** Nobody waits for the work, so its failure is logged. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public static void later(long millis, Runnable work) {

    UPKEEP.schedule(
        () -> {
          try {
            work.run();
          } catch (RuntimeException | Error e) {
            LoggerFactory.getLogger(BackgroundThread.class).error("Upkeep has failed", e);
          }
        },
        millis,
        TimeUnit.MILLISECONDS);
  }
}
