package org.apache.pinot.segment.local.upsert.kit.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.SparkFiles;

/** Room on this machine that Spark clears when the job ends. */
final class Scratch {
  private Scratch() {}

  static Path directory() throws IOException {
    return Files.createTempDirectory(Path.of(SparkFiles.getRootDirectory()), "upsert-kit");
  }
}
