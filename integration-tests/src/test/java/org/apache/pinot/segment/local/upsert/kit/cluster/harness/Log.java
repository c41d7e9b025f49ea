package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The output of one run of one component. */
public record Log(Path file) {
  public long size() {
    return file.toFile().length();
  }

  public List<String> linesWith(String... parts) {
    return from(0).lines().filter(line -> Stream.of(parts).allMatch(line::contains)).toList();
  }

  /** Returns within milliseconds of the text's being written past {@code offset}. */
  public void awaitText(long offset, String text) {
    Patience.until("'" + text + "' in " + file)
        .pollInterval(Duration.ofMillis(10))
        .until(() -> from(offset).contains(text));
  }

  private String from(long offset) {
    try (InputStream in = Files.newInputStream(file)) {
      in.skipNBytes(offset);
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
