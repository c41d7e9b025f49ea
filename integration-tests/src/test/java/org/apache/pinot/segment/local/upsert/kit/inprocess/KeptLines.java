package org.apache.pinot.segment.local.upsert.kit.inprocess;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.core.util.trace.TraceContext;
import org.apache.pinot.segment.local.upsert.TableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.pinot.ToolQuestions;
import org.apache.pinot.spi.utils.JsonUtils;

/** A table's unapplied events, asked for with the calls that Pinot makes for a traced query. */
final class KeptLines {
  private KeptLines() {}

  static List<JsonNode> of(EmbeddedTable table) {
    return of(table.tableManager(), Map.of());
  }

  static List<JsonNode> of(TableUpsertMetadataManager manager, Map<String, String> moreOptions) {
    List<JsonNode> lines = new ArrayList<>();
    String server = manager.getContext().getTableDataManager().getInstanceId();
    for (String file = ""; file != null; ) {
      Map<String, String> options = new HashMap<>(moreOptions);
      options.put(ToolQuestions.NAME, JsonUtils.newObjectNode().put(server, file).toString());
      TraceContext.register();
      try {
        manager.lockForSegmentContexts();
        manager.setSegmentContexts(new ArrayList<>(), options);
        manager.unlockForSegmentContexts();
        JsonNode answer = parse(TraceContext.getTraceInfo()).findValue(ToolQuestions.NAME);
        answer.path("lines").forEach(line -> lines.add(parse(line.asText())));
        file = answer.path("file").textValue();
      } finally {
        TraceContext.unregister();
      }
    }
    return lines;
  }

  private static JsonNode parse(String json) {
    return Failable.get(() -> JsonUtils.stringToJsonNode(json));
  }

  /** What the files under a directory hold. */
  static String textIn(Path directory) {
    return FileUtils.listFiles(directory.toFile(), new String[] {"jsonl"}, true).stream()
        .map(file -> Failable.get(() -> Files.readString(file.toPath())))
        .collect(Collectors.joining());
  }
}
