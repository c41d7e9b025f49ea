package org.apache.pinot.segment.local.upsert.kit.cli.replay;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.segment.local.upsert.kit.cli.backfill.OutputFolder;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentFiles;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.spi.SegmentMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Puts segments of any partitions into a replay's only one, in the order in which they win ties.
 */
final class GivenSegments {
  private record Given(Path files, long creationTime, @Nullable LLCSegmentName streamed) {}

  private GivenSegments() {}

  /** They all count as older than the time. */
  static void load(Path folder, Replay replay, Path scratch, long beforeMs) {
    if (Files.exists(folder.resolve(OutputFolder.UNFINISHED))) {
      throw new Mistake("the backfill into " + folder + " has not finished; run it again");
    }
    List<Given> all = new ArrayList<>();
    for (Path segment : SegmentFiles.in(folder)) {
      Path files =
          SegmentFiles.copy(
              segment, Failable.get(() -> Files.createTempDirectory(scratch, "given")));
      SegmentMetadata metadata = SegmentFiles.metadataOf(files);
      if (metadata.getTotalDocs() > 0
          && !metadata.getSchema().getColumnNames().containsAll(replay.definition.keyColumns())) {
        throw new Mistake(segment + " lacks the table's key; is it another table's?");
      }
      all.add(
          new Given(files, metadata.getIndexCreationTime(), LLCSegmentName.of(metadata.getName())));
    }
    all.sort(Comparator.comparingLong(Given::creationTime));
    // Servers' clocks differ, and a stream's segments go by their numbers.
    Map<Integer, Deque<Given>> byPartition = new HashMap<>();
    all.stream()
        .filter(each -> each.streamed != null)
        .sorted(
            Comparator.comparingInt(
                each -> Objects.requireNonNull(each.streamed).getSequenceNumber()))
        .forEachOrdered(
            each ->
                byPartition
                    .computeIfAbsent(partitionOf(each), unused -> new ArrayDeque<>())
                    .add(each));
    for (int i = 0; i < all.size(); i++) {
      Given next =
          all.get(i).streamed == null
              ? all.get(i)
              : Objects.requireNonNull(byPartition.get(partitionOf(all.get(i)))).remove();
      replay.table.upload(
          SegmentFiles.rename(next.files, replay.table.uploadedName("given" + i)),
          beforeMs - all.size() + i);
    }
  }

  private static int partitionOf(Given segment) {
    return Objects.requireNonNull(segment.streamed).getPartitionGroupId();
  }
}
