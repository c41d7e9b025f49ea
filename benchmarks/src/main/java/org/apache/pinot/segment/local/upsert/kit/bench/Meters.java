package org.apache.pinot.segment.local.upsert.kit.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Measures this process, and prints results for {@link Forks} to read. */
final class Meters {
  static final String RESULT = "result\t";

  private Meters() {}

  static void report(String name, double value) {
    System.out.println(RESULT + name + "\t" + value);
  }

  static double nanosOf(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (double) (System.nanoTime() - start);
  }

  static long liveHeapBytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  /** Resident memory that no file backs. The heap is touched at start, so it adds nothing later. */
  static long residentBytes() {
    try (Stream<String> status = Files.lines(Path.of("/proc/self/status"))) {
      return 1024
          * Long.parseLong(
              status
                  .filter(line -> line.startsWith("RssAnon"))
                  .findFirst()
                  .orElseThrow()
                  .replaceAll("\\D", ""));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
