package org.apache.pinot.segment.local.upsert.kit.embedded;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.apache.commons.configuration2.ex.ConfigurationException;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.datatable.DataTableFactory;
import org.apache.pinot.common.metrics.BrokerMetrics;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.common.request.BrokerRequest;
import org.apache.pinot.common.request.DataSource;
import org.apache.pinot.common.request.Expression;
import org.apache.pinot.common.request.Identifier;
import org.apache.pinot.common.request.InstanceRequest;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.common.response.broker.BrokerResponseNative;
import org.apache.pinot.common.response.broker.ResultTable;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.core.data.manager.InstanceDataManager;
import org.apache.pinot.core.query.executor.ServerQueryExecutorV1Impl;
import org.apache.pinot.core.query.optimizer.QueryOptimizer;
import org.apache.pinot.core.query.reduce.BrokerReduceService;
import org.apache.pinot.core.query.request.ServerQueryRequest;
import org.apache.pinot.core.transport.ServerRoutingInstance;
import org.apache.pinot.core.util.GapfillUtils;
import org.apache.pinot.segment.local.data.manager.SegmentDataManager;
import org.apache.pinot.segment.local.upsert.kit.KeyLookupPlanMaker;
import org.apache.pinot.spi.accounting.ThreadAccountantUtils;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.apache.pinot.spi.utils.CommonConstants;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.apache.pinot.sql.parsers.CalciteSqlCompiler;
import org.apache.pinot.sql.parsers.CalciteSqlParser;

/** Runs SQL through Pinot's single-stage engine: a broker's steps around a server's executor. */
final class QueryRunner implements AutoCloseable {
  private static final long TIMEOUT_MS = Duration.ofHours(1).toMillis();

  private final EmbeddedTableDataManager table;
  private final ServerQueryExecutorV1Impl server = new ServerQueryExecutorV1Impl();
  private final ExecutorService workers = Executors.newCachedThreadPool();
  private final BrokerReduceService broker = new BrokerReduceService(new PinotConfiguration());

  /** Only the kit's tables get its plan maker, so that others run as on a stock server. */
  QueryRunner(EmbeddedTableDataManager table) {
    this.table = table;
    Map<String, Object> settings =
        table.isUpsertOnKit()
            ? Map.of(CommonConstants.Server.PLAN_MAKER_CLASS, KeyLookupPlanMaker.class.getName())
            : Map.of();
    try {
      server.init(
          new PinotConfiguration(settings),
          StandIns.of(
              InstanceDataManager.class,
              Map.of("getTableDataManager", () -> table, "getInstanceId", table::getInstanceId)),
          ServerMetrics.get());
    } catch (ConfigurationException e) {
      throw new IllegalStateException("Cannot start the query engine", e);
    }
  }

  ResultTable run(String sql) {
    PinotQuery query = CalciteSqlParser.compileToPinotQuery(sql);
    Map<String, String> options = new HashMap<>(EmbeddedTable.FRESH_VIEW);
    options.put("timeoutMs", Long.toString(TIMEOUT_MS));
    if (query.isSetQueryOptions()) {
      options.putAll(QueryOptionsUtils.resolveCaseInsensitiveOptions(query.getQueryOptions()));
    }
    query.setQueryOptions(options);
    PinotQuery serverQuery = GapfillUtils.stripGapfill(query);
    Schema schema = table.segments().schema();
    List<SegmentDataManager> held = table.acquireConsumingSegments();
    try {
      held.forEach(each -> LuceneIndexes.refresh(each.getSegment()));
    } finally {
      held.forEach(table::releaseSegment);
    }
    resolveTable(serverQuery, table.getTableName());
    resolveColumns(serverQuery, schema);
    new QueryOptimizer().optimize(serverQuery, schema);

    BrokerRequest request = CalciteSqlCompiler.convertToBrokerRequest(query);
    BrokerResponseNative response =
        execute(
            request,
            query.equals(serverQuery)
                ? request
                : CalciteSqlCompiler.convertToBrokerRequest(serverQuery));
    if (!response.getExceptions().isEmpty()) {
      throw new IllegalArgumentException(response.getExceptions().get(0).getMessage());
    }
    return requireNonNull(response.getResultTable(), "Pinot returned no result");
  }

  private BrokerResponseNative execute(BrokerRequest request, BrokerRequest serverRequest) {
    InstanceRequest instanceRequest = new InstanceRequest(1, serverRequest);
    instanceRequest.setSearchSegments(table.segmentNames());
    ServerQueryRequest query =
        new ServerQueryRequest(instanceRequest, ServerMetrics.get(), System.currentTimeMillis());
    QueryThreadContext context =
        QueryThreadContext.open(
            query.toExecutionContext(SegmentCatalog.INSTANCE),
            ThreadAccountantUtils.getNoOpAccountant());
    try (context) {
      byte[] answer =
          server
              .execute(query, QueryThreadContext.contextAwareExecutorService(workers))
              .toDataTable()
              .toBytes();
      Map<ServerRoutingInstance, DataTable> answers = new HashMap<>();
      answers.put(
          new ServerRoutingInstance(
              SegmentCatalog.INSTANCE, 0, table.segments().tableConfig().getTableType()),
          DataTableFactory.getDataTable(answer));
      return broker.reduceOnDataTable(
          request, serverRequest, answers, TIMEOUT_MS, BrokerMetrics.get());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    workers.shutdown();
    broker.shutDown();
  }

  private static void resolveTable(PinotQuery query, String tableNameWithType) {
    String rawName = TableNameBuilder.extractRawTableName(tableNameWithType);
    DataSource source = Objects.requireNonNullElseGet(query.getDataSource(), DataSource::new);
    String named = source.getTableName();
    checkArgument(
        rawName.equalsIgnoreCase(named) || tableNameWithType.equalsIgnoreCase(named),
        "The query must select FROM %s, the only table here",
        rawName);
    source.setTableName(tableNameWithType);
  }

  /** Column names ignore letter case, as on a broker with its default settings. */
  private static void resolveColumns(PinotQuery query, Schema schema) {
    Stream.of(query.getSelectList(), query.getGroupByList(), query.getOrderByList())
        .filter(Objects::nonNull)
        .flatMap(List::stream)
        .forEach(expression -> resolve(expression, schema));
    Stream.of(query.getFilterExpression(), query.getHavingExpression())
        .filter(Objects::nonNull)
        .forEach(expression -> resolve(expression, schema));
  }

  private static void resolve(Expression expression, Schema schema) {
    if (expression.isSetFunctionCall() && expression.getFunctionCall().isSetOperands()) {
      List<Expression> operands = expression.getFunctionCall().getOperands();
      boolean alias = "as".equals(expression.getFunctionCall().getOperator());
      (alias ? operands.subList(0, 1) : operands).forEach(operand -> resolve(operand, schema));
    } else if (expression.isSetIdentifier()) {
      Identifier identifier = expression.getIdentifier();
      identifier.setName(columnFor(requireNonNull(identifier.getName()), schema));
    }
  }

  private static String columnFor(String name, Schema schema) {
    if (name.equals("*") || name.startsWith("$") || schema.hasColumn(name)) {
      return name;
    }
    String unqualified = StringUtils.removeStart(name, schema.getSchemaName() + ".");
    return schema.getColumnNames().stream()
        .filter(unqualified::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Unknown column '" + name + "'; the table has " + schema.getColumnNames()));
  }
}
