package org.apache.pinot.segment.local.upsert.kit.spark;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.commons.lang3.reflect.ConstructorUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import scala.Tuple2;

/** Runs the tool's part of a task on an executor. */
final class Task implements Serializable {
  private static final long serialVersionUID = 1L;

  private final SharedFiles files;
  private final String job;
  private final String folder;

  /** What the task makes goes into the folder. */
  Task(SharedFiles files, String job, String folder) {
    this.files = files;
    this.job = job;
    this.folder = folder;
  }

  /** The tool hands chunks over and Spark fetches them, so they wait in a file. */
  Iterator<Tuple2<Integer, byte[]>> read(int number, String name, int answerPartition)
      throws IOException {
    Path directory = directory();
    Path input = directory.resolve("events");
    files.get(name, input.toFile());
    Path chunks = directory.resolve("chunks");
    AtomicLong count = new AtomicLong();
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(chunks)))) {
      BiConsumer<Integer, byte[]> sink =
          Failable.asBiConsumer(
              (partition, chunk) -> {
                out.writeInt(partition);
                out.writeInt(chunk.length);
                out.write(chunk);
                count.incrementAndGet();
              });
      sink.accept(
          answerPartition,
          call(directory, "read", number, input, sink).getBytes(StandardCharsets.UTF_8));
    }
    DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(chunks)));
    atTheEnd(() -> IOUtils.closeQuietly(in));
    return Stream.generate(
            Failable.asSupplier(() -> new Tuple2<>(in.readInt(), in.readNBytes(in.readInt()))))
        .limit(count.get())
        .iterator();
  }

  String merge(String request, int partition, Iterator<byte[]> chunks) throws IOException {
    return call(directory(), "merge", request, partition, chunks);
  }

  private String call(Path directory, String method, Object... arguments) {
    ClassLoader sparks = Thread.currentThread().getContextClassLoader();
    UnaryOperator<String> publish =
        made ->
            Tool.within(
                sparks,
                () -> {
                  // Spark may run a task twice at once.
                  String place =
                      folder + "/" + UUID.randomUUID() + "/" + FilenameUtils.getName(made);
                  Failable.run(() -> files.put(new File(made), place));
                  return place;
                });
    return (String)
        Tool.call(
            loader ->
                MethodUtils.invokeMethod(
                    ConstructorUtils.invokeConstructor(
                        loader.loadClass(Tool.PACKAGE + ".backfill.SparkTask"),
                        job,
                        directory,
                        publish),
                    method,
                    arguments));
  }

  private static Path directory() throws IOException {
    Path directory = Scratch.directory();
    atTheEnd(() -> FileUtils.deleteQuietly(directory.toFile()));
    return directory;
  }

  private static void atTheEnd(Runnable work) {
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> work.run());
  }
}
