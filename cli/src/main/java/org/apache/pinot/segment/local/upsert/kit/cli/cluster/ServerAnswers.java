package org.apache.pinot.segment.local.upsert.kit.cli.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Asks the kit on each server of an upsert table, until all have answered. */
public final class ServerAnswers {
  /** By server, its last answer. */
  public final Map<String, JsonNode> heard = new TreeMap<>();

  /** By server, why it has not said all. */
  public final Map<String, String> unheard = new TreeMap<>();

  private ServerAnswers() {}

  public static ServerAnswers status(RunningTable table, Layout layout) {
    return ask(table, layout, null);
  }

  /** Hands over the lines of unapplied events as they come. */
  public static ServerAnswers withLines(
      RunningTable table, Layout layout, BiConsumer<String, String> serverAndLine) {
    return ask(table, layout, serverAndLine);
  }

  private static ServerAnswers ask(
      RunningTable table, Layout layout, @Nullable BiConsumer<String, String> lines) {
    ServerAnswers answers = new ServerAnswers();
    Map<String, String> lastFiles = new TreeMap<>();
    for (Layout.Segment segment : layout.segments(any -> true)) {
      segment
          .wanted()
          .keySet()
          .forEach(server -> answers.unheard.putIfAbsent(server, "it serves no segment"));
      Maps.filterValues(segment.actual(), Layout::serves)
          .keySet()
          .forEach(server -> lastFiles.put(server, ""));
    }
    lastFiles
        .keySet()
        .forEach(
            server ->
                answers.unheard.put(
                    server,
                    "it runs no kit 0.3.0 or later, the broker never asked it, or its host name"
                        + " begins as another's does"));
    for (int idle = 0;
        !lastFiles.isEmpty() && idle < layout.mostReplicas() * ReplicaPlans.TRIES_A_REPLICA;
        idle++) {
      for (JsonNode answer : table.ask(lines == null ? Map.of() : lastFiles)) {
        String server = answer.path("server").asText();
        if (lastFiles.remove(server) == null) {
          continue;
        }
        idle = 0;
        answers.heard.put(server, answer);
        if (answer.has("failure")) {
          answers.unheard.put(server, answer.path("failure").asText());
        } else if (lines != null && answer.has("file")) {
          answer.path("lines").forEach(line -> lines.accept(server, line.asText()));
          lastFiles.put(server, answer.path("file").asText());
        } else if (lines != null && answer.path("arriving").asBoolean()) {
          answers.unheard.put(
              server, "after a rebalance, another server is still handing its events over");
        } else {
          answers.unheard.remove(server);
        }
      }
    }
    return answers;
  }
}
