package org.apache.pinot.segment.local.upsert.kit.bench;

import com.google.common.reflect.Reflection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.pinot.segment.local.segment.creator.impl.SegmentIndexCreationDriverImpl;
import org.apache.pinot.segment.local.upsert.kit.embedded.SegmentFactory;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.creator.SegmentGeneratorConfig;
import org.apache.pinot.spi.config.table.FieldConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.readers.ColumnReader;
import org.apache.pinot.spi.data.readers.ColumnReaderFactory;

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
    factory =
        new SegmentFactory(
            config,
            workload.schema(),
            Fixture.DATA.resolve("large-" + workload + "-" + SEGMENT_ROWS));
  }

  /** Builds the segment unless it is there, and returns its name. */
  String build(int sequence) {
    String name = factory.consumingName(sequence, Fixture.START_TIME);
    if (!Files.exists(factory.directory().resolve(name))) {
      long first = (long) sequence * SEGMENT_ROWS;
      Long time = Fixture.START_TIME + sequence;
      Path scratch = factory.directory().resolve("building" + sequence);
      buildByColumn(
          name,
          scratch,
          Map.of("id", reader(row -> workload.key(first + row)[0]), "ts", reader(row -> time)));
      factory.install(name, scratch.resolve(name));
    }
    return name;
  }

  ImmutableSegment open(int sequence) {
    return factory.load(build(sequence));
  }

  /** Several times as fast as by row, where Pinot transforms each row twice. */
  private void buildByColumn(String name, Path directory, Map<String, ColumnReader> columns) {
    SegmentGeneratorConfig config =
        new SegmentGeneratorConfig(factory.tableConfig(), factory.schema());
    config.setOutDir(directory.toString());
    config.setSegmentName(name);
    config.setCreationTime(Long.toString(Fixture.START_TIME));
    SegmentIndexCreationDriverImpl driver = new SegmentIndexCreationDriverImpl();
    try {
      driver.init(
          config,
          Reflection.newProxy(
              ColumnReaderFactory.class,
              (self, method, arguments) ->
                  method.getName().equals("getAllColumnReaders") ? columns : null));
      driver.build();
    } catch (Exception e) {
      throw new IllegalStateException("Cannot build segment " + name, e);
    }
  }

  /** A proxy, because the interface has dozens of methods, which differ between releases. */
  private static ColumnReader reader(IntFunction<Object> values) {
    int[] next = {0};
    return Reflection.newProxy(
        ColumnReader.class,
        (self, method, arguments) ->
            switch (method.getName()) {
              case "hasNext" -> next[0] < SEGMENT_ROWS;
              case "next" -> values.apply(next[0]++);
              case "rewind", "close" -> {
                next[0] = 0;
                yield null;
              }
              default ->
                  throw new UnsupportedOperationException("This fixture is built on Pinot 1.5");
            });
  }
}
