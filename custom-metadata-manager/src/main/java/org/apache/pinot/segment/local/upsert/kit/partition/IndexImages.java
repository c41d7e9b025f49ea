package org.apache.pinot.segment.local.upsert.kit.partition;

import java.io.File;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.jspecify.annotations.Nullable;

/**
 * The folder in which a table's partitions leave images of their indexes at a stop. A file is named
 * by its partition and by the seed of its hashes, which the next start takes over.
 */
public final class IndexImages {
  public static final String FOLDER = "upsert-kit-images";
  public static final Duration TIME_TO_USE = Duration.ofHours(1);

  /** Whatever must be the same of the kit and the table's settings. */
  final String fit;

  private final File folder;
  private final long seed;
  private volatile boolean areWanted = true;

  public IndexImages(File tableDirectory, long seed, String fit) {
    folder = new File(tableDirectory, FOLDER);
    this.seed = seed;
    this.fit = fit;
  }

  public static OptionalLong seedIn(File tableDirectory) {
    return filesIn(new File(tableDirectory, FOLDER))
        .mapToLong(file -> NumberUtils.toLong(StringUtils.substringAfter(file.getName(), "_")))
        .filter(seed -> seed != 0)
        .findAny();
  }

  private static Stream<File> filesIn(@Nullable File directory) {
    return Stream.ofNullable(directory == null ? null : directory.listFiles())
        .flatMap(Arrays::stream);
  }

  File fileOf(int partition) {
    return new File(folder, partition + "_" + seed);
  }

  /**
   * Deletes the images that no partition has come for. Those of the server's other tables go too,
   * since a table that has been deleted, or has left the kit, never starts.
   */
  public static void deleteUnusedBeside(File tableDirectory) {
    long usedBy = System.currentTimeMillis() - TIME_TO_USE.toMillis();
    filesIn(tableDirectory.getParentFile())
        .filter(table -> TableNameBuilder.isTableResource(table.getName()))
        .flatMap(table -> filesIn(new File(table, FOLDER)))
        .filter(image -> image.lastModified() < usedBy)
        .forEach(FileUtils::deleteQuietly);
  }

  /** For a table whose next start is to build the index from the segments. */
  public void doWithout() {
    areWanted = false;
  }

  /** Replaces the folder's images with those of these partitions, which have stopped. */
  public void write(Collection<Partition> partitions, StopAllowance allowance) {
    delete();
    if (areWanted) {
      partitions.forEach(partition -> partition.writeImage(allowance));
    }
  }

  public void delete() {
    FileUtils.deleteQuietly(folder);
  }
}
