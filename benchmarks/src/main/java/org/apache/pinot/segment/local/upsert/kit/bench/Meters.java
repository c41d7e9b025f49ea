package org.apache.pinot.segment.local.upsert.kit.bench;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Measures this process, and prints results for {@link Forks} to read. */
final class Meters {
  static final String RESULT = "result\t";

  private static final List<GarbageCollectorMXBean> COLLECTORS =
      ManagementFactory.getGarbageCollectorMXBeans();

  private Meters() {}

  static void report(String name, double value) {
    System.out.println(RESULT + name + "\t" + value);
  }

  static double nanosOf(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (double) (System.nanoTime() - start);
  }

  static long collections() {
    long count = 0;
    for (GarbageCollectorMXBean collector : COLLECTORS) {
      count += collector.getCollectionCount();
    }
    return count;
  }

  /** Runs under a lower limit of the process's own memory cgroup. */
  static void underCap(Path limitFile, long cap, Runnable work) throws IOException {
    String before = Files.readString(limitFile);
    Files.writeString(limitFile, Long.toString(cap));
    try {
      work.run();
    } finally {
      Files.writeString(limitFile, before);
    }
  }

  /** By the threads that are alive. */
  static long allocatedBytes() {
    ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    return LongStream.of(threads.getThreadAllocatedBytes(threads.getAllThreadIds())).sum();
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
