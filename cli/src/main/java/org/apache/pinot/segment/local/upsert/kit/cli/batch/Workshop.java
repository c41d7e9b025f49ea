package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.base.Preconditions;
import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.jspecify.annotations.Nullable;

/** The threads, memory and disk that one batch may use. */
public final class Workshop {
  private static final long MOST_BYTES = 128 << 20;

  /** Of the heap. Pinot takes several times a segment's rows to build it. */
  private static final int SHARE = 8;

  public final Path directory;
  public final int threads;
  public final Terminal terminal;
  final long bytesAThread;

  /** For a whole machine. */
  public Workshop(Path directory, Terminal terminal) {
    this(directory, terminal, Runtime.getRuntime().availableProcessors(), 1);
  }

  /** Takes how many such batches share the heap. */
  public Workshop(Path directory, Terminal terminal, int threads, int batches) {
    this.directory = directory;
    this.terminal = terminal;
    this.threads = threads;
    bytesAThread =
        Long.getLong(
            "upsertkit.bufferBytes",
            Math.min(MOST_BYTES, Runtime.getRuntime().maxMemory() / SHARE / threads / batches));
  }

  public Path newDirectory() {
    return Failable.get(() -> Files.createTempDirectory(directory, "part"));
  }

  /** Works on all threads, and gives the results in order. The first failure ends the rest. */
  public <T, R> List<R> map(String doing, List<T> items, Function<T, R> work) {
    return map(threads, doing, items, work);
  }

  <T, R> List<R> map(int mostThreads, String doing, List<T> items, Function<T, R> work) {
    AtomicInteger done = new AtomicInteger();
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    ExecutorService pool = Executors.newFixedThreadPool(mostThreads);
    List<CompletableFuture<R>> results =
        items.stream()
            .map(
                item ->
                    CompletableFuture.supplyAsync(
                        () -> {
                          try {
                            Preconditions.checkState(
                                failure.get() == null, "Another part has failed");
                            R result = work.apply(item);
                            int count = done.incrementAndGet();
                            terminal.step(
                                () ->
                                    doing
                                        + ": "
                                        + Text.count(count)
                                        + " of "
                                        + Text.count(items.size()));
                            return result;
                          } catch (RuntimeException | Error e) {
                            failure.compareAndSet(null, e);
                            throw e;
                          }
                        },
                        pool))
            .toList();
    pool.shutdown();
    // No thread may go on reading a segment that the caller is about to unmap.
    Uninterruptibles.awaitTerminationUninterruptibly(pool);
    Throwable first = failure.get();
    if (first != null) {
      Throwables.throwIfUnchecked(first);
    }
    return results.stream().map(CompletableFuture::join).toList();
  }
}
