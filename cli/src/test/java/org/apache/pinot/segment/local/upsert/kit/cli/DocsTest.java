package org.apache.pinot.segment.local.upsert.kit.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the manual to the code, by the conventions in docs/contributing.md. */
class DocsTest {
  private static final Pattern BLOCK =
      Pattern.compile("(?ms)^ *(?:<!-- check: ([^\\n]*?) -->\\s*)?```(\\w*)\\n(.*?)^ *```$");
  private static final Pattern CONFIG_WORD =
      Pattern.compile("\"(upsertConfig|metadataManager\\w+)\"\\s*:");
  private static final Pattern ARGUMENT = Pattern.compile("\"([^\"]*)\"|'([^']*)'|(\\S+)");
  private static final Pattern LINK = Pattern.compile("]\\((?!http)([^)#]*)(?:#([^)]+))?\\)");
  private static final String COMMAND = "$ ./upsert-kit ";
  private static final String SETTINGS = "metadataManagerConfigs";

  @TempDir Path directory;

  record Block(String place, String note, String language, String text) {
    @Override
    public String toString() {
      return place;
    }
  }

  private static List<Path> pages() throws IOException {
    Path root = Tool.ROOT.toAbsolutePath().normalize();
    try (Stream<Path> docs = Files.list(root.resolve("docs"))) {
      return Stream.concat(
              Stream.of(root.resolve("README.md")),
              docs.filter(page -> page.toString().endsWith(".md")).sorted())
          .toList();
    }
  }

  private static Stream<Block> blocks() throws IOException {
    List<Block> blocks = new ArrayList<>();
    for (Path page : pages()) {
      String text = Files.readString(page).replace("\r\n", "\n");
      Matcher block = BLOCK.matcher(text);
      while (block.find()) {
        String place = page.getFileName() + ":" + text.substring(0, block.start(3)).lines().count();
        blocks.add(
            new Block(place, Objects.toString(block.group(1), ""), block.group(2), block.group(3)));
      }
    }
    return blocks.stream();
  }

  /** A config counts even if its block is unlabelled, or is labelled as none. */
  static Stream<Block> configs() throws IOException {
    return blocks()
        .filter(
            block ->
                (block.language.equals("json") && !block.note.equals("not a config"))
                    || (List.of("", "json").contains(block.language)
                        && CONFIG_WORD.matcher(block.text).find()));
  }

  static Stream<Block> commands() throws IOException {
    return blocks()
        .filter(block -> block.language.equals("console") && block.text.startsWith(COMMAND));
  }

  @ParameterizedTest
  @MethodSource("configs")
  void everyConfigPassesCheck(Block block) throws IOException {
    Tool run = Tool.run("check", tableOf(block).save(directory));
    assertThat(run.status()).as("%s%n%s%s", block, run.out(), run.err()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"merge.payd\": \"increment\"",
        "{\"metadataManagerConfigs\": {\"lateEvents\": \"drop\"}}",
        "\"upsertConfig\": {\"mode\": \"FULL\", \"deleteRecordColumn\": \"gone\"}",
        "{\"order_id\": \"an event, not marked as one\"}"
      })
  void aWrongConfigInTheManualWouldFail(String text) {
    assertThatThrownBy(() -> everyConfigPassesCheck(new Block("here", "", "json", text)))
        .hasMessageContaining("error: ");
  }

  @ParameterizedTest
  @MethodSource("commands")
  void everyOutputShownIsTheRealOne(Block block) {
    Object[] arguments =
        ARGUMENT
            .matcher(block.text.substring(COMMAND.length(), block.text.indexOf('\n')))
            .results()
            .map(
                word -> word.group(3) != null ? word.group() : word.group().replaceAll("^.|.$", ""))
            .map(word -> word.startsWith("examples/") ? Tool.ROOT.resolve(word) : word)
            .toArray();
    String shown =
        block
            .text
            .lines()
            .skip(1)
            .map(line -> line.equals("...") ? "(?s:.*)" : Pattern.quote(line + "\n"))
            .collect(joining());
    Tool run = Tool.run(arguments);
    assertThat(run.out()).as("%s%n%s", block, run.err()).matches(shown);
  }

  private static TestTable tableOf(Block block) throws IOException {
    TestTable table =
        TestTable.example(block.note.startsWith("examples/") ? block.note.substring(9) : "orders");
    if (block.note.startsWith("columns ")) {
      for (String column : Splitter.on(',').trimResults().split(block.note.substring(8))) {
        table.column(column.split(" ")[0], column.split(" ")[1]);
      }
    }
    String text = block.text.strip();
    ObjectNode json =
        (ObjectNode) JsonText.MAPPER.readTree(text.startsWith("{") ? text : "{" + text + "}");
    if (json.has("schemaName")) {
      table.schema.removeAll().setAll(json);
      table.config.set("tableName", json.get("schemaName"));
    } else if (json.has("tableName")) {
      table.config.removeAll().setAll(json);
      table.schema.set("schemaName", json.get("tableName"));
    } else {
      layOver(table, json);
    }
    return table;
  }

  /** What is no field of a table or of its upsertConfig is taken for a setting, and so checked. */
  private static void layOver(TestTable table, ObjectNode fragment) throws IOException {
    ObjectNode settings = JsonText.MAPPER.createObjectNode();
    for (Map.Entry<String, JsonNode> member : fragment.properties()) {
      String name = member.getKey();
      ObjectNode alone = JsonText.MAPPER.createObjectNode().set(name, member.getValue());
      if (name.equals("upsertConfig")) {
        if (member.getValue().has("mode") || member.getValue().has(SETTINGS)) {
          table.upsert.remove(SETTINGS);
        }
        table.upsert.setAll((ObjectNode) member.getValue());
      } else if (name.equals("fieldConfigList")) {
        table.config.setAll(alone);
      } else if (JsonText.fieldsOf(TableConfig.class).contains(name)) {
        JsonText.MAPPER.readerForUpdating(table.config).readValue(alone);
      } else if (name.endsWith("FieldSpecs")) {
        JsonText.MAPPER.readerForUpdating(table.schema).readValue(alone);
      } else if (JsonText.fieldsOf(UpsertConfig.class).contains(name)) {
        table.upsert.setAll(alone);
      } else if (name.startsWith("stream.") || name.startsWith("realtime.")) {
        table.stream().setAll(alone);
      } else {
        settings.setAll(alone);
      }
    }
    if (!settings.isEmpty()) {
      table.upsert.set(SETTINGS, settings);
    }
  }

  @Test
  void everyLinkLeadsToAFileOrAHeadingAndEveryPageIsInOneOfTheFiveParts() throws IOException {
    Set<Path> listed = new HashSet<>();
    List<String> broken = new ArrayList<>();
    for (Path page : pages()) {
      for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
        Path target =
            link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1)).normalize();
        if (!Files.exists(target)
            || (link.group(2) != null && !anchorsOf(target).contains(link.group(2)))) {
          broken.add(page.getFileName() + ": " + link.group());
        }
        if (page.getFileName()
            .toString()
            .matches("(README|start|model|operate|reference|develop)\\.md")) {
          listed.add(target);
        }
      }
    }
    assertThat(broken).isEmpty();
    assertThat(listed).containsAll(pages().subList(1, pages().size()));
  }

  private static List<String> anchorsOf(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.startsWith("#"))
        .map(
            line -> line.toLowerCase(Locale.ROOT).replaceAll("^#+ |[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  @Test
  void everyAlertHasItsRemedy() throws IOException {
    List<String> alerts =
        Pattern.compile("alert: (\\w+)")
            .matcher(Files.readString(Tool.ROOT.resolve("monitoring/prometheus-alerts.yml")))
            .results()
            .map(alert -> "| `" + alert.group(1) + "` |")
            .toList();

    assertThat(Tool.ROOT.resolve("docs/alerts.md")).content().contains(alerts);
  }
}
