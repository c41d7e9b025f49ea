package org.apache.pinot.segment.local.upsert.kit.cli.backfill;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import java.util.List;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Job;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Partitioning;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Routing;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentRef;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputFormat;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.table.SchemaFile;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.jspecify.annotations.Nullable;

/**
 * What each of Spark's tasks must know of a backfill. It travels as JSON.
 *
 * @param controller empty without a running table, as is its name
 */
public record SparkJob(
    JsonNode config,
    JsonNode schema,
    int partitions,
    Partitioning partitioning,
    @Nullable InputFormat format,
    List<String> files,
    boolean mayOverlap,
    String controller,
    String table) {
  /** What a task that merges one partition needs besides. */
  public record Merge(
      List<SegmentRef> stored, String verb, String id, List<long[]> done, boolean builds) {
    static Merge of(List<SegmentRef> stored, Job job, boolean builds) {
      return new Merge(
          stored,
          job.verb(),
          job.id(),
          job.done().asRanges().stream()
              .map(words -> new long[] {words.lowerEndpoint(), words.upperEndpoint()})
              .toList(),
          builds);
    }

    Job job() {
      return new Job(
          verb,
          id,
          ImmutableRangeSet.unionOf(
              done.stream().map(words -> Range.closedOpen(words[0], words[1])).toList()));
    }
  }

  Routing routing() {
    return new Routing(
        new RowForm(
            new TableDefinition(
                "the table", config, SchemaFile.of(schema, "the schema"), PinotRelease.running())),
        partitioning,
        partitions);
  }

  static <T> T parse(String json, Class<T> type) {
    return Failable.get(() -> JsonText.MAPPER.readValue(json, type));
  }
}
