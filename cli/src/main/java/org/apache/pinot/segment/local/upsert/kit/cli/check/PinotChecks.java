package org.apache.pinot.segment.local.upsert.kit.cli.check;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.pinot.segment.local.upsert.kit.cli.check.Finding.Severity;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.utils.SchemaUtils;
import org.apache.pinot.segment.local.utils.TableConfigUtils;
import org.apache.pinot.spi.config.table.RoutingConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.ingestion.StreamIngestionConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;

/** A controller's own validation. It stops at its first complaint, so it is asked several ways. */
final class PinotChecks {
  /** A common complaint, and the repair that lets validation go on to the next. */
  private record Known(
      String message, String setting, String remedy, Consumer<TableConfig> repair) {}

  static final String MOVE_STREAM =
      "Move tableIndexConfig.streamConfigs into"
          + " ingestionConfig.streamIngestionConfig.streamConfigMaps, as the one element of that"
          + " list";

  private static final List<Known> KNOWN =
      List.of(
          new Known(
              "Should not use indexingConfig#getStreamConfigs",
              "tableIndexConfig.streamConfigs",
              MOVE_STREAM,
              PinotChecks::moveStream),
          new Known(
              "must use strict replica-group",
              "routing",
              "Add \"routing\": {\"instanceSelectorType\": \"strictReplicaGroup\"}",
              config ->
                  config.setRoutingConfig(
                      new RoutingConfig(null, null, "strictReplicaGroup", null))),
          new Known(
              "Null handling must be enabled",
              "tableIndexConfig.nullHandlingEnabled",
              "Set it to true",
              config -> config.getIndexingConfig().setNullHandlingEnabled(true)));

  private PinotChecks() {}

  @SuppressWarnings({"deprecation", "NullAway"}) // Pinot takes the null.
  private static void moveStream(TableConfig config) {
    config
        .getIngestionConfig()
        .setStreamIngestionConfig(
            new StreamIngestionConfig(List.of(config.getIndexingConfig().getStreamConfigs())));
    config.getIndexingConfig().setStreamConfigs(null);
  }

  static List<Finding> of(TableDefinition table) {
    Map<String, Finding> found = new LinkedHashMap<>();
    Schema schema = table.schema();
    TableConfig config = table.config();
    ask(found, config, "schema", () -> SchemaUtils.validate(schema, true));
    ask(found, config, "tableName", () -> TableConfigUtils.validateTableName(config));
    ask(found, config, "table config", () -> TableConfigUtils.validate(config, schema, "UPSERT"));
    ask(
        found,
        config,
        "ingestionConfig",
        () -> TableConfigUtils.validateIngestionConfig(config, schema));
    ask(found, config, table.section(), () -> TableConfigUtils.validate(config, schema));

    found
        .keySet()
        .removeIf(
            complaint -> ReleaseChecks.OFFLINE_COMPLAINTS.stream().anyMatch(complaint::contains));
    List<Finding> findings = new ArrayList<>(found.values());
    String name = TableNameBuilder.extractRawTableName(config.getTableName());
    if (!name.equals(schema.getSchemaName())) {
      findings.add(
          Finding.of(
              Severity.REJECTED,
              "schemaName",
              "Pinot finds a table's schema by the table's name, and this one is named "
                  + schema.getSchemaName(),
              "Name it " + name));
    }
    return findings;
  }

  private static void ask(
      Map<String, Finding> found, TableConfig config, String part, Runnable validation) {
    try {
      validation.run();
    } catch (RuntimeException e) {
      String complaint = Text.reason(e);
      Optional<Known> known =
          KNOWN.stream().filter(one -> complaint.contains(one.message)).findAny();
      Finding finding =
          Finding.of(
              Severity.REJECTED,
              known.map(Known::setting).orElse(part),
              "Pinot rejects it: " + complaint,
              known
                  .map(Known::remedy)
                  .orElse("Correct that and check again, as it may hide others"));
      if (found.putIfAbsent(complaint, finding) == null && known.isPresent()) {
        known.get().repair.accept(config);
        ask(found, config, part, validation);
      }
    }
  }
}
