package org.apache.pinot.segment.local.upsert.kit.cli.backfill;

import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.TimeZone;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BatchResult;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BuiltSegment;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Entry;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.EventSpill;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Routing;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentSource;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Words;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Controller;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.input.EventFile;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.live.LiveSegments;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.jspecify.annotations.Nullable;

/**
 * One of Spark's tasks, on one thread. Spark's side calls it by reflection. Events pass between
 * tasks in chunks, which are entries one after the other.
 */
public final class SparkTask {
  private static final int CHUNK_BYTES = 64 << 10;

  /** A user's mistake is an answer, since Spark would only try the task again. */
  public record Answer(
      @Nullable BatchResult result, @Nullable String mistake, @Nullable String refusal) {
    BatchResult get() {
      if (result == null) {
        throw mistake != null ? new Mistake(mistake) : new Refusal(String.valueOf(refusal));
      }
      return result;
    }
  }

  private final SparkJob job;
  private final Routing routing;
  private final Workshop workshop;
  private final UnaryOperator<String> publish;

  /**
   * The function copies a file or folder to where the driver reaches it, and says where that is.
   */
  public SparkTask(String job, Path directory, UnaryOperator<String> publish) {
    // As in the tool, so that no result depends on the machine.
    TimeZone.setDefault(TimeZone.getTimeZone(ZoneOffset.UTC));
    this.job = SparkJob.parse(job, SparkJob.class);
    this.publish = publish;
    routing = this.job.routing();
    PrintWriter log = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
    workshop =
        new Workshop(
            directory,
            new Terminal(
                InputStream.nullInputStream(),
                log,
                log,
                Terminal.Output.FILE,
                false,
                System.getenv()),
            1,
            Runtime.getRuntime().availableProcessors());
  }

  /** The sink takes each chunk with its partition. */
  public String read(int number, Path file, BiConsumer<Integer, byte[]> sink) {
    return answer(
        () -> {
          Map<Integer, ByteBuffer> chunks = new HashMap<>();
          BiConsumer<Integer, ByteBuffer> send =
              (partition, chunk) -> {
                byte[] bytes = new byte[chunk.position()];
                chunk.get(0, bytes);
                sink.accept(partition, bytes);
              };
          BatchResult result =
              new EventSpill(
                      routing.form,
                      workshop,
                      routing,
                      job.files(),
                      event -> {
                        int partition = Words.partitionOf(event.word());
                        ByteBuffer chunk = chunks.get(partition);
                        if (chunk == null || chunk.remaining() < event.size()) {
                          if (chunk != null) {
                            send.accept(partition, chunk);
                          }
                          chunk = ByteBuffer.allocate(Math.max(CHUNK_BYTES, event.size()));
                          chunks.put(partition, chunk);
                        }
                        event.writeTo(chunk);
                      })
                  .read(
                      Map.of(
                          number,
                          new EventFile(
                              job.files().get(number),
                              file,
                              job.format(),
                              routing.form.table,
                              workshop.terminal.in)));
          chunks.forEach(send);
          return result;
        });
  }

  public String merge(String request, int partition, Iterator<byte[]> chunks) {
    SparkJob.Merge merge = SparkJob.parse(request, SparkJob.Merge.class);
    return answer(
        () -> {
          try (LocalBackfiller backfiller =
              new LocalBackfiller(
                  routing, workshop, job.files(), Map.of(), source(), job.mayOverlap())) {
            chunks.forEachRemaining(
                bytes -> {
                  for (ByteBuffer chunk = ByteBuffer.wrap(bytes); chunk.hasRemaining(); ) {
                    backfiller.add(Entry.readFrom(chunk));
                  }
                });
            return backfiller.merge(
                merge.stored().stream().filter(each -> each.partition() == partition).toList(),
                merge.job(),
                merge.builds());
          }
        });
  }

  private SegmentSource source() {
    return job.controller().isEmpty()
        ? SegmentSource.NONE
        : new LiveSegments(
            new RunningTable(
                new Controller(
                    job.controller(),
                    workshop.terminal.environment.getOrDefault(Controller.TOKEN_VARIABLE, "")),
                job.table(),
                PinotRelease.running()),
            workshop.terminal);
  }

  private String answer(Supplier<BatchResult> work) {
    try {
      BatchResult result = work.get();
      return JsonText.write(
          new Answer(
              new BatchResult(
                  result.segments().stream()
                      .map(
                          each ->
                              new BuiltSegment(
                                  each.name(), publish.apply(each.place()), each.rows()))
                      .toList(),
                  result.tally(),
                  result.rejected().stream().map(publish).toList()),
              null,
              null));
    } catch (Mistake e) {
      return JsonText.write(new Answer(null, e.getMessage(), null));
    } catch (Refusal e) {
      return JsonText.write(new Answer(null, null, e.getMessage()));
    }
  }
}
