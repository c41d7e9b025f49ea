package org.apache.pinot.segment.local.upsert.kit.inprocess;

import java.util.List;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.common.request.context.RequestContextUtils;
import org.apache.pinot.core.data.manager.InstanceDataManager;
import org.apache.pinot.core.query.executor.SingleTableExecutionInfo;
import org.apache.pinot.core.query.request.context.utils.QueryContextConverterUtils;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.view.KeyLookup;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.apache.pinot.sql.parsers.CalciteSqlParser;
import org.mockito.Mockito;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** A query between taking its view and reading it. It holds its segments until it is closed. */
final class Picked implements AutoCloseable {
  final List<SegmentContext> contexts;

  private final SingleTableExecutionInfo execution;

  Picked(EmbeddedTable table) {
    this(table, table.segments().stream().map(IndexSegment::getSegmentName).toList());
  }

  /** As if the broker had named only these segments. */
  Picked(EmbeddedTable table, List<String> routed) {
    TableDataManager server = table.tableManager().getContext().getTableDataManager();
    InstanceDataManager instance = Mockito.mock(InstanceDataManager.class);
    Mockito.when(instance.getTableDataManager(server.getTableName())).thenReturn(server);
    QueryThreadContext thread = QueryThreadContext.openForSseTest();
    try (thread) {
      execution =
          Failable.get(
              () ->
                  SingleTableExecutionInfo.create(
                      instance,
                      server.getTableName(),
                      routed,
                      null,
                      QueryContextConverterUtils.getQueryContext("SELECT * FROM t")));
    }
    contexts = List.copyOf(execution.getProvidedSegmentContexts().values());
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
    execution.releaseSegmentDataManagers();
  }
}
