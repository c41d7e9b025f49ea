package org.apache.pinot.segment.local.upsert.kit.bench;

import java.io.File;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.embedded.SegmentFactory;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.spi.config.table.FieldConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.data.readers.RecordReader;
import org.jspecify.annotations.Nullable;

import org.apache.pinot.spi.data.readers.RecordReaderConfig;

/**
 * Sealed segments for up to billions of keys, built as they are first needed. The key is raw and
 * uncompressed, and a segment's rows have one time, which is what Pinot builds fastest.
 */
final class LargeFixture {
  static final int SEGMENT_ROWS = Fixture.KEYS;
  static final int MOST_SEGMENTS = 1000;

  private final Workload workload;
  private final SegmentFactory factory;

  LargeFixture(Workload workload) {
    this.workload = workload;
    TableConfig config = workload.config(Manager.STOCK);
    config.getIndexingConfig().setOptimizeNoDictStatsCollection(true);
    config.setFieldConfigList(
        List.of(
            new FieldConfig.Builder("id")
                .withEncodingType(FieldConfig.EncodingType.RAW)
                .withCompressionCodec(FieldConfig.CompressionCodec.PASS_THROUGH)
                .build()));
    factory = new SegmentFactory(config, workload.schema(), Fixture.DATA.resolve("large-" + workload + "-" + SEGMENT_ROWS));
  }

  /** Builds the segment unless it is there, and returns its name. */
  String build(int sequence) {
    String name = factory.consumingName(sequence, Fixture.START_TIME);
    if (!Files.exists(factory.directory().resolve(name))) {
      factory.install(name, factory.build(name, new Keys(sequence), Fixture.START_TIME));
    }
    return name;
  }

  ImmutableSegment open(int sequence) {
    return factory.load(build(sequence));
  }

  private final class Keys implements RecordReader {
    private static final long serialVersionUID = 1L;

    private final long first;
    private final Long time;
    private int next;

    Keys(int sequence) {
      first = (long) sequence * SEGMENT_ROWS;
      time = Fixture.START_TIME + sequence;
    }

    @Override
    public void init(File file, @Nullable Set<String> fields, @Nullable RecordReaderConfig config) {}

    @Override
    public boolean hasNext() {
      return next < SEGMENT_ROWS;
    }

    @Override
    public GenericRow next(GenericRow row) {
      row.putValue("id", workload.key(first + next++)[0]);
      row.putValue("ts", time);
      return row;
    }

    @Override
    public void rewind() {
      next = 0;
    }

    @Override
    public void close() {}
  }
}
