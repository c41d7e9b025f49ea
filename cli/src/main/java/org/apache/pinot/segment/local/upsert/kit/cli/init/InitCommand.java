package org.apache.pinot.segment.local.upsert.kit.cli.init;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.cli.check.Finding;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.ControllerOption;
import org.apache.pinot.segment.local.upsert.kit.cli.input.EventOptions;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ExitCode;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.table.ReleaseOption;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableFiles;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "init",
    description = "Writes a table's config and schema, from a sample of events or from a table.",
    footer = {
      "  upsert-kit init orders --events examples/orders/events.jsonl --key order_id \\",
      "      --time updated_at --event-id event_id --totals paid",
      "  upsert-kit init orders_on_kit --from orders",
      "  upsert-kit init orders_on_kit --from orders --controller http://localhost:9000",
      "",
      "Exits with 0 when the files pass check --strict, and with 1 when they do not."
    })
public final class InitCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Parameters(
      paramLabel = "NEW_DIR",
      description = "The folder to write. A new table takes its name.")
  private Path folder = Path.of("");

  @Mixin private final EventOptions events = new EventOptions();
  @Mixin private final Roles roles = new Roles();

  @Option(
      names = "--from",
      paramLabel = "DIR",
      description =
          "A table to move to the kit with the same rows: its folder or, with --controller, its"
              + " name.")
  private @Nullable String from;

  @Option(
      names = "--partitions",
      paramLabel = "N",
      description =
          "The topic's partitions, if its producer sends the key as text through Kafka's Java"
              + " partitioner. Turns pruning on.")
  private @Nullable Integer partitions;

  @Option(
      names = "--topic",
      paramLabel = "NAME",
      description = "The Kafka topic (default: the table's name).")
  private @Nullable String topic;

  @Option(
      names = "--brokers",
      paramLabel = "HOST:PORT",
      description = "Kafka's address (default: localhost:9092).")
  private @Nullable String brokers;

  @Option(
      names = "--replicas",
      paramLabel = "N",
      description = "Copies of each partition (default: 2).")
  private @Nullable Integer replicas;

  @Mixin private final ControllerOption controller;
  @Mixin private final ReleaseOption release = new ReleaseOption();

  public InitCommand(Terminal terminal) {
    this.terminal = terminal;
    controller = new ControllerOption(terminal);
  }

  @Override
  public Integer call() {
    if (events.names.isEmpty() == (from == null)) {
      throw new Mistake("give either a sample with --events, or a table with --from");
    } else if (Stream.of(partitions, replicas).anyMatch(count -> count != null && count < 1)) {
      throw new Mistake("--partitions and --replicas take a number from 1 up");
    }
    Path tableFile = folder.resolve("table.json");
    Path schemaFile = folder.resolve("schema.json");
    if (Stream.of(tableFile, schemaFile)
        .anyMatch(file -> Files.exists(file, LinkOption.NOFOLLOW_LINKS))) {
      throw new Mistake(
          folder + " already has a table, and init overwrites nothing; name a new folder");
    }
    Draft draft = from == null ? fromSample() : fromTable(from);
    Upkeep.addTo(draft, partitions);
    List<Finding> findings = draft.findings();
    write(schemaFile, draft.schema);
    write(tableFile, draft.config);
    draft.choices.forEach(terminal::say);
    findings.forEach(finding -> finding.lines().forEach(terminal::say));
    terminal.say(
        "Wrote "
            + tableFile
            + " and "
            + schemaFile
            + (findings.isEmpty() ? "." : ", which need the changes above."));
    return findings.isEmpty() ? ExitCode.OK : ExitCode.FOUND_PROBLEMS;
  }

  private Draft fromSample() {
    String name = folder.toAbsolutePath().normalize().toFile().getName();
    ObjectNode config =
        JsonText.MAPPER.createObjectNode().put("tableName", name).put("tableType", "REALTIME");
    Draft draft =
        new Draft(
            config, JsonText.MAPPER.createObjectNode().put("schemaName", name), release.get());
    new FromSample(events, roles, draft, terminal).write();
    int copies = Objects.requireNonNullElse(replicas, 2);
    config.withObjectProperty("segmentsConfig").put("replication", Integer.toString(copies));
    draft.say(
        Text.count(copies, "replica"),
        "each needs a server of its own; --replicas sets another number");
    String topicName = Objects.requireNonNullElse(topic, name);
    String address = Objects.requireNonNullElse(brokers, "localhost:9092");
    config
        .withObject("/ingestionConfig/streamIngestionConfig")
        .putArray("streamConfigMaps")
        .addObject()
        .put("streamType", "kafka")
        .put("stream.kafka.topic.name", topicName)
        .put("stream.kafka.broker.list", address)
        .put(
            "stream.kafka.decoder.class.name",
            "org.apache.pinot.plugin.inputformat.json.JSONMessageDecoder")
        .put(
            "stream.kafka.consumer.factory.class.name",
            "org.apache.pinot.plugin.stream.kafka30.KafkaConsumerFactory")
        .put("stream.kafka.consumer.prop.auto.offset.reset", "smallest")
        .put("stream.kafka.isolation.level", "read_committed")
        .put("realtime.segment.flush.threshold.rows", "500000")
        .put("realtime.segment.flush.threshold.time", "6h");
    draft.say(
        "Topic " + topicName + " at " + address,
        "it is read as JSON, from its start, without aborted transactions");
    config.putObject("tenants");
    config.putObject("metadata");
    return draft;
  }

  private Draft fromTable(String place) {
    if (roles.named().size() > (roles.eventId == null ? 0 : 1)
        || Stream.of(topic, brokers, replicas).anyMatch(Objects::nonNull)) {
      throw new Mistake(
          "--from keeps the table's key, time, rules and stream; it takes only --event-id and"
              + " --partitions");
    }
    TableDefinition old = controller.read(TableFiles.in(Path.of(place)), release.get()).get(0);
    if (!old.isKeyed()) {
      throw new Mistake(old.source() + " is neither an upsert table nor a dedup table");
    }
    Draft draft =
        new Draft(old.json().deepCopy(), old.schemaFile().json().deepCopy(), release.get());
    FromTable.write(old, roles.eventId, draft);
    return draft;
  }

  private void write(Path file, ObjectNode json) {
    try {
      Files.createDirectories(folder);
      Files.writeString(file, json.toPrettyString() + "\n", StandardOpenOption.CREATE_NEW);
    } catch (IOException e) {
      throw new Mistake("cannot write " + file + ": " + Text.reason(e), e);
    }
  }
}
