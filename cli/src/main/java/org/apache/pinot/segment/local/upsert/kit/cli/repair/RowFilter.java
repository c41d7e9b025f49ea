package org.apache.pinot.segment.local.upsert.kit.cli.repair;

import java.nio.file.Path;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.core.common.BlockDocIdIterator;
import org.apache.pinot.core.plan.FilterPlanNode;
import org.apache.pinot.core.query.optimizer.QueryOptimizer;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.query.request.context.utils.QueryContextConverterUtils;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentLoader;
import org.apache.pinot.segment.local.segment.index.loader.IndexLoadingConfig;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentFiles;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentReader;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentRef;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Selection;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.WordFilter;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.spi.Constants;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.segment.spi.SegmentMetadata;
import org.apache.pinot.sql.parsers.CalciteSqlParser;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Finds the stored rows that a statement means, by Pinot's own query engine. */
final class RowFilter implements Selection {
  private final RowForm form;
  private final Change change;
  private final @Nullable KeyList keys;
  private final WordFilter wanted = WordFilter.forFewKeys();

  RowFilter(RowForm form, Change change, @Nullable KeyList keys) {
    this.form = form;
    this.change = change;
    this.keys = keys;
    if (!change.condition().isEmpty()) {
      query();
    }
  }

  /** As a broker prepares it. One serves one thread. */
  private QueryContext query() {
    try {
      PinotQuery query =
          CalciteSqlParser.compileToPinotQuery(
              "SET enableNullHandling=true; SELECT COUNT(*) FROM t WHERE "
                  + change.condition()
                  + " LIMIT 1");
      new QueryOptimizer().optimize(query, form.table.schema());
      return QueryContextConverterUtils.getQueryContext(query);
    } catch (RuntimeException e) {
      throw unusable(e);
    }
  }

  private static Mistake unusable(RuntimeException cause) {
    return new Mistake(
        "Pinot cannot use the condition: " + StringUtils.substringBefore(Text.reason(cause), "\n"),
        cause);
  }

  @Override
  public WordFilter wanted() {
    return wanted;
  }

  @Override
  public RoaringBitmap inspect(SegmentRef segment, Path files) {
    SegmentMetadata metadata = SegmentFiles.metadataOf(files);
    RoaringBitmap docs =
        change.condition().isEmpty() || metadata.getTotalDocs() == 0
            ? RoaringBitmap.bitmapOfRange(0, metadata.getTotalDocs())
            : matches(files);
    if (keys == null) {
      return docs;
    }
    RoaringBitmap listed = new RoaringBitmap();
    try (SegmentReader reader = new SegmentReader(files, form)) {
      for (int docId : docs) {
        if (keys.contains(form.keyOf(reader.part(docId, form.keyColumns)))) {
          listed.add(docId);
        }
      }
    }
    return listed;
  }

  private RoaringBitmap matches(Path files) {
    ImmutableSegment segment =
        Failable.get(
            () ->
                ImmutableSegmentLoader.load(
                    files.toFile(),
                    new IndexLoadingConfig(form.table.config(), form.table.schema()),
                    false));
    try {
      RoaringBitmap docs = new RoaringBitmap();
      BlockDocIdIterator matches =
          new FilterPlanNode(new SegmentContext(segment), query())
              .run()
              .nextBlock()
              .getBlockDocIdSet()
              .iterator();
      for (int docId = matches.next(); docId != Constants.EOF; docId = matches.next()) {
        docs.add(docId);
      }
      return docs;
    } catch (RuntimeException e) {
      throw unusable(e);
    } finally {
      segment.offload();
      segment.destroy();
    }
  }
}
