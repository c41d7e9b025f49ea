package org.apache.pinot.segment.local.upsert.kit.spark;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.function.Failable;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** Answers the tool's requests for files, and for the two stages of its work. */
final class Driver {
  private final JavaSparkContext spark;
  private final SharedFiles files;

  /** By partition, chunks of events. One more partition has the readers' answers. */
  private @Nullable JavaPairRDD<Integer, byte[]> events;

  Driver(JavaSparkContext spark) {
    this.spark = spark;
    files = new SharedFiles(spark.hadoopConfiguration());
  }

  List<String> answer(String what, List<String> given) {
    try {
      switch (what) {
        case "files" -> {
          return given.stream()
              .flatMap(path -> Failable.get(() -> files.below(path)).stream())
              .toList();
        }
        case "list" -> {
          return files.list(given.get(0));
        }
        case "read" -> {
          return read(
              new Task(files, given.get(0), given.get(1)),
              Integer.parseInt(given.get(2)),
              given.subList(3, given.size()));
        }
        case "merge" -> {
          return merge(new Task(files, given.get(0), given.get(1)), given.get(2));
        }
        case "move" -> files.move(given.get(0), given.get(1));
        case "delete" -> files.delete(given.get(0));
        case "put" -> files.put(new File(given.get(0)), given.get(1));
        case "get" -> files.get(given.get(0), new File(given.get(1)));
        default -> throw new IllegalArgumentException("The tool has asked for " + what);
      }
      return List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<String> read(Task task, int partitions, List<String> names) {
    if (names.isEmpty()) {
      throw new UncheckedIOException(new IOException("there is no file of events"));
    }
    events =
        spark
            .parallelize(
                IntStream.range(0, names.size())
                    .mapToObj(i -> new Tuple2<>(i, names.get(i)))
                    .collect(Collectors.toCollection(ArrayList::new)),
                names.size())
            .flatMapToPair(file -> task.read(file._1(), file._2(), partitions))
            .partitionBy(new HashPartitioner(partitions + 1));
    return events.values().collectPartitions(new int[] {partitions})[0].stream()
        .map(answer -> new String(answer, StandardCharsets.UTF_8))
        .toList();
  }

  private List<String> merge(Task task, String request) {
    int partitions = Objects.requireNonNull(events).getNumPartitions() - 1;
    return events
        .values()
        .mapPartitionsWithIndex(
            (partition, chunks) ->
                partition == partitions
                    ? Collections.<String>emptyIterator()
                    : List.of(task.merge(request, partition, chunks)).iterator(),
            true)
        .collect();
  }
}
