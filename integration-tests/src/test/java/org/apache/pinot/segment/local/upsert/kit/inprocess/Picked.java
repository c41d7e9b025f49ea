package org.apache.pinot.segment.local.upsert.kit.inprocess;

import java.util.List;
import java.util.Map;
import org.apache.pinot.common.request.context.RequestContextUtils;
import org.apache.pinot.segment.local.data.manager.SegmentDataManager;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.view.KeyLookup;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.sql.parsers.CalciteSqlParser;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** A query between taking its view and reading it. It holds its segments until it is closed. */
final class Picked implements AutoCloseable {
  final List<SegmentContext> contexts;

  private final TableDataManager server;
  private final List<SegmentDataManager> held;

  Picked(EmbeddedTable table) {
    server = table.tableManager().getContext().getTableDataManager();
    table.tableManager().lockForSegmentContexts();
    try {
      held = server.acquireAllSegments();
      contexts =
          server.getSegmentContexts(
              held.stream().map(SegmentDataManager::getSegment).toList(), Map.of());
    } finally {
      table.tableManager().unlockForSegmentContexts();
    }
  }

  /** The column's values in the view. */
  List<Object> values(String column) {
    return values(column, contexts);
  }

  /** The column's values in the rows that the plan maker leaves for this filter to test. */
  List<Object> candidates(String column, String filter) {
    return values(
        column,
        KeyLookup.narrow(
            contexts,
            RequestContextUtils.getFilter(
                CalciteSqlParser.compileToPinotQuery("SELECT * FROM t WHERE " + filter)
                    .getFilterExpression())));
  }

  MutableRoaringBitmap docsOf(String segment) {
    return contexts.stream()
        .filter(each -> each.getIndexSegment().getSegmentName().equals(segment))
        .findFirst()
        .orElseThrow()
        .getQueryableDocIdsSnapshot();
  }

  private static List<Object> values(String column, List<SegmentContext> contexts) {
    return contexts.stream()
        .flatMap(
            each ->
                each.getQueryableDocIdsSnapshot().stream()
                    .mapToObj(docId -> each.getIndexSegment().getValue(docId, column)))
        .toList();
  }

  @Override
  public void close() {
    held.forEach(server::releaseSegment);
  }
}
