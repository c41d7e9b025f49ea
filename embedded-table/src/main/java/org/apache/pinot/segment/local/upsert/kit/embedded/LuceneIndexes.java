package org.apache.pinot.segment.local.upsert.kit.embedded;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.lucene.search.SearcherManager;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.segment.local.indexsegment.mutable.MutableSegmentImpl;
import org.apache.pinot.segment.local.realtime.impl.RealtimeSegmentConfig;
import org.apache.pinot.segment.local.realtime.impl.invertedindex.MultiColumnRealtimeLuceneTextIndex;
import org.apache.pinot.segment.local.realtime.impl.invertedindex.RealtimeLuceneIndexRefreshManager;
import org.apache.pinot.segment.local.realtime.impl.invertedindex.RealtimeLuceneTextIndex;
import org.apache.pinot.segment.local.realtime.impl.invertedindex.RealtimeLuceneTextIndexSearcherPool;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.index.IndexType;
import org.apache.pinot.segment.spi.index.StandardIndexes;
import org.jspecify.annotations.Nullable;

/** What text and vector indexes need of a server while their segment consumes. */
final class LuceneIndexes {
  private static final String TEMPORARY_DIRECTORY = "java.io.tmpdir";
  private static final int REFRESH_MILLIS = 100;

  private static boolean poolsAreReady;

  private LuceneIndexes() {}

  static synchronized MutableSegmentImpl newSegment(RealtimeSegmentConfig config, Path directory) {
    boolean hasVectors = has(config, StandardIndexes.vector());
    if (!poolsAreReady
        && (hasVectors
            || has(config, StandardIndexes.text())
            || config.getMultiColIndexConfig() != null)) {
      RealtimeLuceneTextIndexSearcherPool.init(1);
      RealtimeLuceneIndexRefreshManager.init(1, REFRESH_MILLIS);
      poolsAreReady = true;
    }
    if (!hasVectors) {
      return new MutableSegmentImpl(config, ServerMetrics.get());
    }
    // Pinot locks a temporary folder of the segment's name, which two tables here may share.
    String shared =
        System.setProperty(TEMPORARY_DIRECTORY, directory.resolve("vectors").toString());
    try {
      return new MutableSegmentImpl(config, ServerMetrics.get());
    } finally {
      System.setProperty(TEMPORARY_DIRECTORY, shared);
    }
  }

  private static boolean has(RealtimeSegmentConfig config, IndexType<?, ?, ?> type) {
    return config.getIndexConfigByCol().values().stream()
        .anyMatch(indexes -> indexes.getConfig(type).isEnabled());
  }

  /** A text index shows new rows only once it is refreshed, which a server does now and then. */
  static void refresh(IndexSegment segment) {
    Stream.concat(
            segment.getPhysicalColumnNames().stream()
                .map(column -> segment.getDataSource(column).getTextIndex()),
            Stream.of(segment.getMultiColumnTextIndex()))
        .forEach(LuceneIndexes::refresh);
  }

  private static void refresh(@Nullable Object index) {
    if (index instanceof RealtimeLuceneTextIndex
        || index instanceof MultiColumnRealtimeLuceneTextIndex) {
      try {
        ((SearcherManager) FieldUtils.readField(index, "_searcherManager", true))
            .maybeRefreshBlocking();
      } catch (IOException | IllegalAccessException e) {
        throw new IllegalStateException("Cannot refresh a text index", e);
      }
    }
  }
}
