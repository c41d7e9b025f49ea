package org.apache.pinot.segment.local.upsert.kit.cli.replay;

import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultimap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputEvent;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.embedded.EventPreview;
import org.jspecify.annotations.Nullable;

/** Watches whether events have keys, and whether a key comes from more than one partition. */
final class KeysOfEvents {
  private static final int MOST_NAMED = 5;

  private final EventPreview preview;
  private final List<String> columns;
  private final Map<String, String> firstPartitions = new HashMap<>();
  private final SetMultimap<String, String> scattered = TreeMultimap.create();
  private boolean sawRow;
  private boolean sawKey;
  private boolean sawEnvelope;

  KeysOfEvents(TableDefinition table) {
    preview = new EventPreview(table.config(), table.schema());
    columns = table.keyColumns();
  }

  void observe(InputEvent event) {
    if (event.unreadable() != null || (sawKey && event.partition() == null)) {
      return;
    }
    sawEnvelope |= event.fields().containsKey("payload") && event.fields().containsKey("offset");
    try {
      preview.rowsOf(event.fields()).forEach(row -> observe(row, event.partition()));
    } catch (RuntimeException refusedByTheTable) {
      sawKey |= columns.stream().anyMatch(event.fields()::containsKey);
    }
  }

  private void observe(Map<String, Object> row, @Nullable String partition) {
    sawRow = true;
    sawKey |= columns.stream().anyMatch(row::containsKey);
    if (partition != null) {
      String key =
          columns.stream()
              .map(column -> JsonText.write(row.get(column)))
              .collect(Collectors.joining(","));
      String first = firstPartitions.computeIfAbsent(key, unused -> partition);
      if (!first.equals(partition)) {
        scattered.putAll(key, List.of(first, partition));
      }
    }
  }

  /** Events without keys would all be one row, whose key is NULL. */
  void requireSomeKey() {
    if (sawRow && !sawKey) {
      throw new Mistake(
          "no event has a value for the key ("
              + String.join(", ", columns)
              + ")"
              + (sawEnvelope
                  ? "; this looks like the output of kcat -J, which needs --input-format kcat"
                  : "; check the names of the fields, and --input-format"));
    }
  }

  /** Says whether there was any. */
  boolean noteScattered(Terminal terminal) {
    if (!scattered.isEmpty()) {
      terminal.note(
          "keys in more than one partition: "
              + Text.count(scattered.keySet().size())
              + ". On a cluster each would have a row in every one; partition the topic by the"
              + " key.");
      scattered.keySet().stream()
          .limit(MOST_NAMED)
          .forEach(
              key ->
                  terminal.note(
                      "  " + key + ": partitions " + String.join(", ", scattered.get(key))));
    }
    return !scattered.isEmpty();
  }
}
