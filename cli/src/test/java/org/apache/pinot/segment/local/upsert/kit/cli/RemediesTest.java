package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.config.ManagerNames;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleMerger;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** Each remedy, applied as it is written, ends its finding and leaves a table without errors. */
class RemediesTest {
  private static final String STREAMS = "/ingestionConfig/streamIngestionConfig";
  private static final Map<String, String> CLASSES =
      Map.of(
          "UPSERT",
          ManagerNames.UPSERT,
          "DEDUP",
          ManagerNames.DEDUP,
          "STOCK",
          TestTable.STOCK_MANAGER,
          "MERGER",
          RuleMerger.class.getName());
  private static final Map<String, String> SHORTHANDS =
      Map.of(
          "ids", "eventId.column=event_id; stateColumn=state",
          "ttl", "/upsertConfig/metadataTTL=1000; /upsertConfig/snapshot='ENABLE'",
          "sorted",
              "/tableIndexConfig/sortedColumn=['status'];"
                  + " /upsertConfig/enableCommitTimeCompaction=false",
          "full", "/upsertConfig/mode='FULL'; /tableIndexConfig/nullHandlingEnabled=false");

  @TempDir Path directory;

  private final TestTable table =
      new TestTable().partial().column("tags", "STRING[]").column("gone", "BOOLEAN");

  @ParameterizedTest
  @CsvFileSource(resources = "/remedies.txt", delimiter = '|', quoteCharacter = '`')
  void followingItGivesATableThatPasses(String mistake, String remedy, String followed)
      throws IOException {
    String printed = withClasses(remedy);
    change(mistake);
    Tool before = Tool.run("check", table.save(directory));
    change(followed);
    Tool after = Tool.run("check", table.save(directory));

    assertThat(before.out() + before.err()).contains(printed);
    assertThat(after.status()).as("%s", after).isZero();
    assertThat(after.out()).doesNotContain(printed);
  }

  private static String withClasses(String text) {
    return Pattern.compile("\\b(UPSERT|DEDUP|STOCK|MERGER)\\b")
        .matcher(text)
        .replaceAll(name -> CLASSES.get(name.group()));
  }

  /** A change is /pointer=JSON, - /pointer, task TYPE=JSON, setting=text, or a word. */
  private void change(String changes) throws IOException {
    for (String change : Splitter.on("; ").split(withClasses(changes))) {
      String place =
          StringUtils.substringBefore(change, "=").replace("task ", "/task/taskTypeConfigsMap/");
      String value = StringUtils.substringAfter(change, "=");
      ObjectNode indexing = table.config.withObjectProperty("tableIndexConfig");
      if (SHORTHANDS.containsKey(change)) {
        change(SHORTHANDS.get(change));
      } else if (change.equals("legacy")) {
        indexing.set("streamConfigs", table.stream());
        table.config.remove("ingestionConfig");
      } else if (change.equals("moveStream")) {
        table
            .config
            .withObject(STREAMS)
            .putArray("streamConfigMaps")
            .add(indexing.remove("streamConfigs"));
      } else if (place.startsWith("- ")) {
        parentOf(place.substring(2)).remove(StringUtils.substringAfterLast(place, "/"));
      } else if (place.startsWith("/")) {
        parentOf(place)
            .set(
                StringUtils.substringAfterLast(place, "/"),
                JsonText.MAPPER.readTree(value.replace('\'', '"')));
      } else {
        table.upsert.withObjectProperty("metadataManagerConfigs").put(place, value);
      }
    }
  }

  private ObjectNode parentOf(String pointer) {
    return table.config.withObject(JsonPointer.compile(pointer).head());
  }
}
