package org.apache.pinot.segment.local.upsert.kit.cli.backfill;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BatchResult;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Job;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentRef;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;

/**
 * Spark's driver, as the tool sees it. The two have class loaders of their own, because their
 * libraries clash, so each request is a name and some texts.
 */
public final class SparkSide implements Storage {
  private final BiFunction<String, List<String>, List<String>> driver;

  public SparkSide(BiFunction<String, List<String>, List<String>> driver) {
    this.driver = driver;
  }

  private List<String> ask(String what, String... arguments) {
    try {
      return driver.apply(what, List.of(arguments));
    } catch (UncheckedIOException e) {
      throw new Mistake(Text.reason(e), e);
    }
  }

  /** A folder stands for its files. */
  List<String> files(List<String> paths) {
    return ask("files", paths.toArray(String[]::new));
  }

  @Override
  public List<String> list(String folder) {
    return ask("list", folder);
  }

  @Override
  public void move(String from, String to) {
    ask("move", from, to);
  }

  @Override
  public void delete(String path) {
    ask("delete", path);
  }

  @Override
  public void put(Path file, String to) {
    ask("put", file.toString(), to);
  }

  @Override
  public Path get(String path, Path directory) {
    Path copy = directory.resolve(FilenameUtils.getName(path));
    ask("get", path, copy.toString());
    return copy;
  }

  Backfiller backfiller(SparkJob job, String work) {
    String folder = work + "/upsert-kit-" + UUID.randomUUID();
    return new Backfiller() {
      @Override
      public BatchResult read() {
        return results(
            ask(
                "read",
                Stream.concat(
                        Stream.of(JsonText.write(job), folder, Integer.toString(job.partitions())),
                        job.files().stream())
                    .toArray(String[]::new)));
      }

      @Override
      public BatchResult merge(List<SegmentRef> stored, Job batch, boolean builds) {
        return results(
            ask(
                "merge",
                JsonText.write(job),
                folder,
                JsonText.write(SparkJob.Merge.of(stored, batch, builds))));
      }

      @Override
      public boolean keepsItsWork() {
        return false;
      }

      @Override
      public void close() {
        delete(folder);
      }
    };
  }

  private static BatchResult results(List<String> answers) {
    return BatchResult.of(
        answers.stream()
            .map(answer -> SparkJob.parse(answer, SparkTask.Answer.class).get())
            .toList());
  }
}
