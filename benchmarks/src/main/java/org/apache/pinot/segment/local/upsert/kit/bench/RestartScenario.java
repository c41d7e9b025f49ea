package org.apache.pinot.segment.local.upsert.kit.bench;

import static com.google.common.base.Preconditions.checkState;

import java.util.List;
import java.util.function.Function;
import org.apache.pinot.segment.local.upsert.PartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.pinot.OffHeapPartitionUpsertMetadataManager;
import org.apache.pinot.segment.spi.ImmutableSegment;

/**
 * A planned restart, in two JVMs: one loads the segments and stops, and the next loads them again.
 */
final class RestartScenario {
  private RestartScenario() {}

  static void run(
      Workload workload,
      Manager manager,
      Function<BenchTable, List<ImmutableSegment>> open,
      boolean stops) {
    try (BenchTable table = new BenchTable(workload, manager)) {
      List<ImmutableSegment> segments = open.apply(table);
      segments.forEach(table::list);
      long keys =
          segments.stream().mapToLong(each -> each.getSegmentMetadata().getTotalDocs()).sum();
      PartitionUpsertMetadataManager partition = table.manager();
      double nanos = Meters.nanosOf(() -> segments.forEach(partition::addSegment));
      checkState(table.keyCount() == keys);
      String at = ", ns a key, at %,d keys".formatted(keys);
      if (stops) {
        LargeScenario.awaitTrimming();
        Meters.report("Stop" + at, Meters.nanosOf(table::stopAsPlanned) / (double) keys);
        return;
      }
      Meters.report("Restart" + at, nanos / (double) keys);
      if (partition instanceof OffHeapPartitionUpsertMetadataManager kit) {
        checkState(
            kit.partition().lifecycle.restoredSegments() == segments.size(), "No image was used");
      }
    }
  }
}
