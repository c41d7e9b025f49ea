package org.apache.pinot.segment.local.upsert.kit.cli.repair;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDelete;
import org.apache.calcite.sql.SqlDialect;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUpdate;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.pinot.common.utils.request.RequestUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.merge.Names;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.apache.pinot.segment.local.upsert.kit.transform.InvalidExpressionException;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.sql.parsers.CalciteSqlParser;
import org.apache.pinot.sql.parsers.rewriter.CompileTimeFunctionsInvoker;
import org.jspecify.annotations.Nullable;

/** A DELETE or an UPDATE, as Pinot's parser has read it. */
public final class Statement {
  /** Pinot reads text as it stands, with no escape but the doubled quote. */
  private static final SqlDialect PINOT =
      new SqlDialect(SqlDialect.EMPTY_CONTEXT.withIdentifierQuoteString("\"")) {
        @Override
        public void quoteStringLiteral(StringBuilder out, @Nullable String charset, String text) {
          out.append(RunningTable.literal(text));
        }
      };

  private final SqlCall call;
  private final SqlIdentifier target;
  private final @Nullable SqlNode where;

  public Statement(String text) {

    SqlNode node = parse(text);
    if (node instanceof SqlDelete delete
        && delete.getTargetTable() instanceof SqlIdentifier table) {
      call = delete;
      target = table;
      where = delete.getCondition();
    } else if (node instanceof SqlUpdate update
        && update.getTargetTable() instanceof SqlIdentifier table) {
      call = update;
      target = table;
      where = update.getCondition();
    } else {
      throw new Mistake("the statement must be one DELETE FROM or UPDATE of a table");
    }
  }

  private static SqlNode parse(String text) {
    try {
      return CalciteSqlParser.compileToSqlNodeAndOptions(text).getSqlNode();
    } catch (RuntimeException e) {
      throw new Mistake(
          "the statement does not parse: "
              + StringUtils.abbreviate(
                  StringUtils.substringBefore(ExceptionUtils.getRootCause(e).getMessage(), "\n"),
                  300),
          e);
    }
  }

  /** With its database, if it names one. */
  public String table() {
    return String.join(".", target.names);
  }

  /** Finds its columns, and gives now() and ago() their values once and for all. */
  public Change bind(TableDefinition table) {
    if (table.isDedup() || table.config().getTableType() != TableType.REALTIME) {
      throw new Mistake("statements are for REALTIME upsert tables");
    }
    Map<String, Expression> assignments = new LinkedHashMap<>();
    if (call instanceof SqlUpdate update) {
      for (int i = 0; i < update.getTargetColumnList().size(); i++) {
        String column = columnFor((SqlIdentifier) update.getTargetColumnList().get(i), table);
        try {
          if (assignments.put(
                  column,
                  Expression.parse(
                      new Binding(table).print(update.getSourceExpressionList().get(i))))
              != null) {
            throw new Mistake("'" + column + "' is set twice");
          }
        } catch (InvalidExpressionException e) {
          throw new Mistake("SET " + column + ": " + e.getMessage(), e);
        }
      }
    }
    Binding binding = new Binding(table);
    return new Change(
        call instanceof SqlDelete,
        assignments,
        where == null ? "" : binding.print(where),
        binding.columns);
  }

  private static String columnFor(SqlIdentifier identifier, TableDefinition table) {
    String name = identifier.names.get(identifier.names.size() - 1);
    List<String> columns = table.columns();
    List<String> alike =
        columns.contains(name)
            ? List.of(name)
            : columns.stream().filter(name::equalsIgnoreCase).toList();
    if (alike.size() != 1) {
      throw new Mistake(
          "the table has no column '"
              + name
              + "'"
              + Names.nearest(name, columns).map(one -> "; did you mean " + one + "?").orElse(""));
    }
    return alike.get(0);
  }

  private static final class Binding extends SqlShuttle {
    final Set<String> columns = new HashSet<>();
    private final TableDefinition table;

    Binding(TableDefinition table) {
      this.table = table;
    }

    String print(SqlNode node) {
      return sqlOf(Objects.requireNonNull(node.accept(this)));
    }

    private static String sqlOf(SqlNode node) {
      return node.toSqlString(
              style ->
                  style
                      .withDialect(PINOT)
                      .withAlwaysUseParentheses(true)
                      .withQuoteAllIdentifiers(true))
          .getSql();
    }

    @Override
    public SqlNode visit(SqlIdentifier identifier) {
      String column = columnFor(identifier, table);
      columns.add(column);
      return new SqlIdentifier(column, identifier.getParserPosition());
    }

    @Override
    public @Nullable SqlNode visit(SqlCall call) {
      if (call.isA(SqlKind.QUERY)) {
        throw new Mistake("a statement cannot hold a subquery; put its keys in a file for --keys");
      } else if (!StringUtils.equalsAnyIgnoreCase(call.getOperator().getName(), "now", "ago")) {
        return super.visit(call);
      }
      var value =
          CompileTimeFunctionsInvoker.invokeCompileTimeFunctionExpression(
              CalciteSqlParser.compileToExpression(sqlOf(call)));
      if (!value.isSetLiteral()) {
        throw new Mistake("ago() takes a length of time, such as ago('P30D')");
      }
      return SqlLiteral.createExactNumeric(
          String.valueOf(RequestUtils.getLiteralValue(value.getLiteral())),
          call.getParserPosition());
    }
  }
}
