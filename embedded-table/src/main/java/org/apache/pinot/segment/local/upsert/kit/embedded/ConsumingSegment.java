package org.apache.pinot.segment.local.upsert.kit.embedded;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.pinot.segment.local.data.manager.SegmentDataManager;
import org.apache.pinot.segment.local.indexsegment.mutable.MutableSegmentImpl;
import org.apache.pinot.segment.local.realtime.converter.RealtimeSegmentConverter;
import org.apache.pinot.segment.local.segment.creator.TransformPipeline;
import org.apache.pinot.segment.local.upsert.kit.release.PinotCalls;
import org.apache.pinot.segment.local.upsert.kit.upsert.UpsertEvents;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/** A mutable segment with its transform pipeline. One thread feeds it. */
public final class ConsumingSegment extends SegmentDataManager {
  private final SegmentFactory factory;
  private final MutableSegmentImpl segment;
  private final Schema schema;
  private final TransformPipeline pipeline;
  private volatile long offset;
  private volatile @Nullable TableConfig unsorted;

  ConsumingSegment(SegmentFactory factory, MutableSegmentImpl segment, Schema schema) {
    this.factory = factory;
    this.segment = segment;
    this.schema = schema;
    pipeline = new TransformPipeline(factory.tableConfig(), schema);
  }

  /** Decodes and transforms an event into the rows that {@link MutableSegmentImpl#index} takes. */
  public List<GenericRow> transform(Map<String, ?> event) {
    return pipeline.processRow(factory.decoder().decode(event)).getTransformedRows();
  }

  /** Indexes an event. As on a server, an exception costs the row and an error propagates. */
  public IngestResult ingest(Map<String, ?> event) {
    List<GenericRow> rows;
    try {
      rows = transform(event);
    } catch (RuntimeException e) {
      return new IngestResult(0, e);
    }
    int before = segment.getNumDocsIndexed();
    Exception refusal = null;
    // Pinot names a consumer's thread after its segment, and managers go by that.
    Thread thread = Thread.currentThread();
    String ownName = thread.getName();
    thread.setName(getSegmentName());
    try {
      for (GenericRow row : rows) {
        try {
          segment.index(row, null);
        } catch (Exception e) {
          refusal = e;
        }
      }
    } finally {
      thread.setName(ownName);
    }
    return new IngestResult(segment.getNumDocsIndexed() - before, refusal);
  }

  /** Builds the immutable segment, compacted if the table says so, and returns its files. */
  @SuppressWarnings("NullAway") // Pinot takes these nulls, but does not annotate them.
  public Path seal() {
    TableConfig config = Objects.requireNonNullElse(unsorted, factory.tableConfig());
    if (segment.getValidDocIds() == null) {
      // Pinot cannot compact a segment that has no upsert manager.
      config = new TableConfig(config);
      config.setUpsertConfig(null);
    }
    Path scratch = factory.scratchDirectory();
    try {
      PinotCalls.build(
          new RealtimeSegmentConverter(
              segment,
              null,
              scratch.toString(),
              schema,
              config.getTableName(),
              config,
              getSegmentName(),
              config.getIndexingConfig().isNullHandlingEnabled()));
    } catch (Exception e) {
      throw new IllegalStateException("Cannot commit segment " + getSegmentName(), e);
    }
    return scratch.resolve(getSegmentName());
  }

  /** Lets the kit change the config of the commit, as it does for a server's consumer. */
  void joinTo(UpsertEvents events) {
    events.guardTies(factory.tableConfig(), config -> unsorted = config);
  }

  /** Seals a copy that holds only the given rows. */
  Path sealOnly(BitSet docIds) {
    ConsumingSegment copy =
        factory.consuming(
            getSegmentName(), creationTimeMs(), Math.max(1, docIds.cardinality()), null);
    copy.unsorted = unsorted;
    try {
      for (int docId : docIds.stream().toArray()) {
        copy.segment.index(segment.getRecord(docId, new GenericRow()), null);
      }
      return copy.seal();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      copy.offload();
      copy.destroy();
    }
  }

  /** Where it stands in the stream, under the name that Pinot's own consumer gives that. */
  public long getCurrentOffset() {
    return offset;
  }

  void seek(long next) {
    offset = next;
  }

  long creationTimeMs() {
    return segment.getSegmentMetadata().getIndexCreationTime();
  }

  @Override
  public String getSegmentName() {
    return segment.getSegmentName();
  }

  @Override
  public MutableSegmentImpl getSegment() {
    return segment;
  }

  @Override
  public void doOffload() {
    segment.offload();
  }

  @Override
  protected void doDestroy() {
    segment.destroy();
  }
}
