package org.apache.pinot.segment.local.upsert.kit.release;

import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.segment.local.realtime.converter.RealtimeSegmentConverter;
import org.apache.pinot.segment.local.segment.creator.RecordReaderSegmentCreationDataSource;
import org.apache.pinot.segment.local.segment.creator.TransformPipeline;
import org.apache.pinot.segment.local.segment.creator.impl.SegmentIndexCreationDriverImpl;
import org.apache.pinot.segment.local.segment.readers.PinotSegmentColumnReader;
import org.apache.pinot.segment.spi.creator.SegmentCreationDataSource;
import org.apache.pinot.segment.spi.creator.SegmentGeneratorConfig;
import org.apache.pinot.segment.spi.creator.SegmentVersion;
import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReader;
import org.apache.pinot.segment.spi.index.reader.NullValueVectorReader;
import org.apache.pinot.spi.config.instance.InstanceType;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.RecordReader;
import org.apache.pinot.spi.recordtransformer.RecordTransformer;
import org.jspecify.annotations.Nullable;

/** Calls to Pinot that are written differently for each release. */
@SuppressWarnings("NullAway") // Pinot takes these nulls.
public final class PinotCalls {
  private static final NamedReaderMaker READERS = readerMaker();

  private PinotCalls() {}

  interface ReaderMaker {
    PinotSegmentColumnReader make(
        ForwardIndexReader<?> values,
        Dictionary dictionary,
        NullValueVectorReader nulls,
        int longestArray);
  }

  interface NamedReaderMaker {
    PinotSegmentColumnReader make(
        String column,
        ForwardIndexReader<?> values,
        Dictionary dictionary,
        NullValueVectorReader nulls,
        int longestArray);
  }

  interface MeteredBuild {
    void build(RealtimeSegmentConverter converter, SegmentVersion version, ServerMetrics metrics)
        throws Exception;
  }

  interface Build {
    void build(RealtimeSegmentConverter converter, SegmentVersion version) throws Exception;
  }

  interface Start {
    void init(
        SegmentIndexCreationDriverImpl driver,
        SegmentGeneratorConfig config,
        SegmentCreationDataSource rows,
        TransformPipeline pipeline)
        throws Exception;
  }

  interface StartOnInstance {
    void init(
        SegmentIndexCreationDriverImpl driver,
        SegmentGeneratorConfig config,
        SegmentCreationDataSource rows,
        TransformPipeline pipeline,
        InstanceType instance)
        throws Exception;
  }

  private static NamedReaderMaker readerMaker() {
    if (PinotRelease.running() != PinotRelease.V1_5) {
      return Member.NEW_COLUMN_READER.as(NamedReaderMaker.class);
    }
    ReaderMaker unnamed = Member.NEW_COLUMN_READER.as(ReaderMaker.class);
    return (column, values, dictionary, nulls, longestArray) ->
        unnamed.make(values, dictionary, nulls, longestArray);
  }

  /** A reader that knows nothing of NULLs. */
  public static PinotSegmentColumnReader newColumnReader(
      String column,
      ForwardIndexReader<?> values,
      @Nullable Dictionary dictionary,
      int longestArray) {
    return READERS.make(column, values, dictionary, null, longestArray);
  }

  public static void build(RealtimeSegmentConverter converter) throws Exception {
    Builds.BUILD.build(converter, null);
  }

  /** Builds a segment from rows as they are, with none of the table's ingestion transforms. */
  public static void buildAsTheyAre(SegmentGeneratorConfig config, RecordReader rows)
      throws Exception {
    SegmentIndexCreationDriverImpl driver = new SegmentIndexCreationDriverImpl();
    Starts.START.init(
        driver,
        config,
        new RecordReaderSegmentCreationDataSource(rows),
        TransformPipeline.getPassThroughPipeline(config.getTableConfig().getTableName()));
    driver.build();
  }

  /** What {@code postPartialUpsertTransformConfigs} does to a merged row. For one thread. */
  public static List<RecordTransformer> postMergeTransformers(TableConfig config, Schema schema) {
    return Feature.POST_MERGE_TRANSFORMS.isPresent()
        ? Objects.requireNonNullElse(Transformers.OF.apply(config, schema), List.of())
        : List.of();
  }

  // Each is linked when it is first needed.

  private static final class Transformers {
    static final BiFunction<TableConfig, Schema, List<RecordTransformer>> OF =
        Member.POST_MERGE_TRANSFORMERS.as(BiFunction.class);
  }

  private static final class Starts {
    static final Start START = link();

    private static Start link() {
      if (PinotRelease.running() != PinotRelease.V1_5) {
        return Member.START_DRIVER.as(Start.class);
      }
      StartOnInstance start = Member.START_DRIVER.as(StartOnInstance.class);
      return (driver, config, rows, pipeline) -> start.init(driver, config, rows, pipeline, null);
    }
  }

  private static final class Builds {
    static final Build BUILD = link();

    private static Build link() {
      if (PinotRelease.running() != PinotRelease.V1_5) {
        return Member.BUILD_SEGMENT.as(Build.class);
      }
      MeteredBuild metered = Member.BUILD_SEGMENT.as(MeteredBuild.class);
      return (converter, version) -> metered.build(converter, version, ServerMetrics.get());
    }
  }
}
