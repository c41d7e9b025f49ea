package org.apache.pinot.segment.local.upsert.kit.embedded;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.common.metadata.segment.SegmentZKMetadata;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.common.utils.LLCSegmentName;
import org.apache.pinot.common.utils.UploadedRealtimeSegmentName;
import org.apache.pinot.segment.local.dedup.PartitionDedupMetadataManager;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentLoader;
import org.apache.pinot.segment.local.io.writer.impl.DirectMemoryManager;
import org.apache.pinot.segment.local.realtime.impl.RealtimeSegmentConfig;
import org.apache.pinot.segment.local.realtime.impl.RealtimeSegmentStatsHistory;
import org.apache.pinot.segment.local.segment.creator.impl.SegmentIndexCreationDriverImpl;
import org.apache.pinot.segment.local.segment.index.loader.IndexLoadingConfig;
import org.apache.pinot.segment.local.segment.readers.GenericRowRecordReader;
import org.apache.pinot.segment.local.segment.virtualcolumn.VirtualColumnProviderFactory;
import org.apache.pinot.segment.local.upsert.PartitionUpsertMetadataManager;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.creator.SegmentGeneratorConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.DateTimeFieldSpec;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.data.readers.RecordReader;
import org.apache.pinot.spi.utils.JsonUtils;
import org.apache.pinot.spi.utils.TimeUtils;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.jspecify.annotations.Nullable;

/** Makes real Pinot segments for one table config and schema, in one directory. */
public final class SegmentFactory {
  private final TableConfig tableConfig;
  private final Schema schema;
  private final Path directory;
  private final IndexLoadingConfig loadingConfig;
  private final EventDecoder decoder;

  public SegmentFactory(TableConfig tableConfig, Schema schema, Path directory) {
    this.tableConfig = tableConfig;
    this.schema = schema;
    this.directory = directory.toAbsolutePath();
    loadingConfig = new IndexLoadingConfig(tableConfig, schema);
    decoder = new EventDecoder(tableConfig, schema);
    try {
      Files.createDirectories(this.directory);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public TableConfig tableConfig() {
    return tableConfig;
  }

  public Schema schema() {
    return schema;
  }

  public Path directory() {
    return directory;
  }

  /** The name that a controller gives a consuming segment of partition 0. */
  public String consumingName(int sequence, long creationTimeMs) {
    return new LLCSegmentName(rawTableName(), 0, sequence, creationTimeMs).getSegmentName();
  }

  /** A name by Pinot's convention for a segment uploaded to partition 0 of a REALTIME table. */
  public String uploadedName(String suffix, long creationTimeMs) {
    return new UploadedRealtimeSegmentName(rawTableName(), 0, creationTimeMs, "uploaded", suffix)
        .getSegmentName();
  }

  /**
   * Makes an empty consuming segment.
   *
   * @param capacity the rows to allocate for at a time; the segment takes more
   * @param manager null for a segment without upsert
   */
  public ConsumingSegment consuming(
      String name,
      long creationTimeMs,
      int capacity,
      @Nullable PartitionUpsertMetadataManager manager) {
    return consuming(name, creationTimeMs, capacity, manager, null);
  }

  /** The same for a dedup table. */
  public ConsumingSegment deduplicating(
      String name, long creationTimeMs, int capacity, PartitionDedupMetadataManager manager) {
    return consuming(name, creationTimeMs, capacity, null, manager);
  }

  @SuppressWarnings("NullAway") // Pinot takes these nulls, but does not annotate them.
  private ConsumingSegment consuming(
      String name,
      long creationTimeMs,
      int capacity,
      @Nullable PartitionUpsertMetadataManager manager,
      @Nullable PartitionDedupMetadataManager dedup) {
    Schema segmentSchema = consumingSchema(name, creationTimeMs);
    SegmentZKMetadata metadata = new SegmentZKMetadata(name);
    metadata.setCreationTime(creationTimeMs);
    RealtimeSegmentConfig config =
        new RealtimeSegmentConfig.Builder(loadingConfig)
            .setTableNameWithType(tableConfig.getTableName())
            .setSegmentName(name)
            .setStreamName("events")
            .setSchema(segmentSchema)
            .setTimeColumnName(tableConfig.getValidationConfig().getTimeColumnName())
            .setCapacity(capacity)
            .setAvgNumMultiValues(loadingConfig.getRealtimeAvgMultiValueCount())
            .setSegmentZKMetadata(metadata)
            .setOffHeap(true)
            .setMemoryManager(new DirectMemoryManager(name, ServerMetrics.get()))
            .setStatsHistory(emptyStatistics())
            .setDefaultNullHandlingEnabled(tableConfig.getIndexingConfig().isNullHandlingEnabled())
            .setPartitionUpsertMetadataManager(manager)
            .setPartitionDedupMetadataManager(dedup)
            .setConsumerDir(directory.resolve("consumers").toString())
            .setTextIndexConfig(tableConfig.getIndexingConfig().getMultiColumnTextIndexConfig())
            .build();
    return new ConsumingSegment(this, LuceneIndexes.newSegment(config, directory), segmentSchema);
  }

  /** Builds a segment from events as a batch job does, and returns its files for installing. */
  public Path build(String name, List<? extends Map<String, ?>> events, long creationTimeMs) {
    List<GenericRow> rows = events.stream().map(decoder::decode).toList();
    return build(name, new GenericRowRecordReader(rows), creationTimeMs);
  }

  /** Builds a segment from a reader, which is read twice, and returns its files for installing. */
  public Path build(String name, RecordReader rows, long creationTimeMs) {
    Path scratch = scratchDirectory();
    SegmentGeneratorConfig config = new SegmentGeneratorConfig(tableConfig, schema);
    config.setOutDir(scratch.toString());
    config.setSegmentName(name);
    config.setCreationTime(Long.toString(creationTimeMs));
    config.setSegmentTimeValueCheck(false);
    try {
      SegmentIndexCreationDriverImpl driver = new SegmentIndexCreationDriverImpl();
      driver.init(config, rows);
      driver.build();
    } catch (Exception e) {
      throw new IllegalStateException("Cannot build segment " + name, e);
    }
    return scratch.resolve(name);
  }

  /** Moves built files to where {@link #load} finds them, in place of any that are there. */
  public void install(String name, Path built) {
    Path home = directory.resolve(name);
    try {
      FileUtils.deleteDirectory(home.toFile());
      Files.move(built, home);
      FileUtils.deleteDirectory(requireNonNull(built.getParent()).toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Loads an installed segment. No upsert manager hears of it. */
  public ImmutableSegment load(String name) {
    try {
      return ImmutableSegmentLoader.load(directory.resolve(name).toFile(), loadingConfig);
    } catch (Exception e) {
      throw new IllegalStateException("Cannot load segment " + name, e);
    }
  }

  EventDecoder decoder() {
    return decoder;
  }

  Path scratchDirectory() {
    try {
      return Files.createTempDirectory(directory, "build");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String rawTableName() {
    return TableNameBuilder.extractRawTableName(tableConfig.getTableName());
  }

  /** As on a server, an event without a time gets the segment's creation time. */
  private Schema consumingSchema(String name, long creationTimeMs) {
    Schema copy;
    try {
      copy = JsonUtils.jsonNodeToObject(schema.toJsonObject(), Schema.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    VirtualColumnProviderFactory.addBuiltInVirtualColumnsToSegmentSchema(copy, name);
    String timeColumn = tableConfig.getValidationConfig().getTimeColumnName();
    DateTimeFieldSpec time = timeColumn == null ? null : copy.getSpecForTimeColumn(timeColumn);
    if (time != null && !hasValidDefault(time)) {
      time.setDefaultNullValue(
          time.getDataType().convert(time.getFormatSpec().fromMillisToFormat(creationTimeMs)));
    }
    return copy;
  }

  private static boolean hasValidDefault(DateTimeFieldSpec time) {
    try {
      return TimeUtils.timeValueInValidRange(
          time.getFormatSpec().fromFormatToMillis(time.getDefaultNullValueString()));
    } catch (RuntimeException notATime) {
      return false;
    }
  }

  private RealtimeSegmentStatsHistory emptyStatistics() {
    try {
      RealtimeSegmentStatsHistory history =
          RealtimeSegmentStatsHistory.deserializeFrom(directory.resolve("no-stats").toFile());
      // Never updated, so that no segment's size depends on those before it.
      history.setMinIntervalBetweenUpdatesMillis(Long.MAX_VALUE);
      return history;
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }
}
