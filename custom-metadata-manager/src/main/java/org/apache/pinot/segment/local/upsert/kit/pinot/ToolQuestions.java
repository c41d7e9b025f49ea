package org.apache.pinot.segment.local.upsert.kit.pinot;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.pinot.core.util.trace.TraceContext;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.upsert.kit.unapplied.UnappliedEvents;
import org.apache.pinot.spi.utils.JsonUtils;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.apache.pinot.sql.parsers.rewriter.RlsUtils;

/**
 * Answers the tool in the trace of a query. So it needs only the controller, works on a table
 * without rows, and is open to just those who may query the table.
 */
public final class ToolQuestions {
  /**
   * The query option and the entry in the trace. The option is a JSON object that gives each server
   * the last file of unapplied events that the tool has; one that it leaves out sends no file.
   */
  public static final String NAME = "upsertKit";

  /** In a question, a partition; in its answer, the oldest offset that the stream has there. */
  public static final String OLDEST_OFFSET = "oldestOffset";

  private final ThreadLocal<String> asked = new ThreadLocal<>();
  private final String table;
  private final String server;
  private final TableDataManager manager;
  private final UnappliedEvents unapplied;
  private final Supplier<Map<String, Object>> status;

  public ToolQuestions(
      TableDataManager manager, UnappliedEvents unapplied, Supplier<Map<String, Object>> status) {
    this.manager = manager;
    table = manager.getTableName();
    server = manager.getInstanceId();
    this.unapplied = unapplied;
    this.status = status;
  }

  /** Pinot shows a query's options only while it picks segments, when nothing slow may run. */
  public void hear(Map<String, String> options) {
    String question = options.get(NAME);
    if (question != null && TraceContext.traceEnabled()) {
      if (options.containsKey(
          RlsUtils.buildRlsFilterKey(TableNameBuilder.extractRawTableName(table)))) {
        TraceContext.logInfo(
            NAME, Map.of("server", server, "failure", "this user may not read all rows"));
      } else {
        asked.set(question);
      }
    }
  }

  public void answer() {
    String question = asked.get();
    if (question == null) {
      return;
    }
    asked.remove();
    Map<String, Object> answer = new HashMap<>(Map.of("server", server));
    try {
      answer.putAll(status.get());
      JsonNode parsed = JsonUtils.stringToJsonNode(question);
      if (parsed.has(OLDEST_OFFSET)) {
        answer.put(
            OLDEST_OFFSET,
            StreamBounds.oldestOffset(
                manager.getCachedTableConfigAndSchema().getLeft(),
                parsed.path(OLDEST_OFFSET).asInt()));
      }
      JsonNode last = parsed.path(server);
      if (last.isTextual()) {
        unapplied
            .fileAfter(last.asText())
            .ifPresent(
                file -> answer.putAll(Map.of("file", file.getLeft(), "lines", file.getRight())));
      }
    } catch (IOException | TimeoutException | RuntimeException e) {
      // Pinot has acquired the query's segments, and would not release them after an exception.
      answer.put("failure", e.toString());
    }
    TraceContext.logInfo(NAME, answer);
  }
}
