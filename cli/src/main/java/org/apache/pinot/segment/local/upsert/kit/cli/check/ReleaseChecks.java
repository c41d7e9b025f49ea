package org.apache.pinot.segment.local.upsert.kit.cli.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.cli.check.Finding.Severity;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.merge.InvalidSettingsException;
import org.apache.pinot.segment.local.upsert.kit.merge.Names;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.Binder;
import org.apache.pinot.segment.local.upsert.kit.merge.plan.PostMergeTransforms;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.RuleSpec;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.apache.pinot.segment.local.upsert.kit.release.NewerTypes;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.segment.local.utils.TableConfigUtils;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.config.table.ingestion.IngestionConfig;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;

/** The rules that differ between releases. The tool's own Pinot knows only those of one. */
final class ReleaseChecks {
  /** What a newer Pinot's validation says of the tables that {@link #offlineTable} is about. */
  static final List<String> OFFLINE_COMPLAINTS =
      List.of(
          "Partial upsert is not supported for OFFLINE",
          "must have a comparison column or a time column");

  private static final String POST_MERGE = PostMergeTransforms.FIELD;

  private final TableDefinition table;
  private final PinotRelease release;
  private final List<Finding> findings = new ArrayList<>();

  private ReleaseChecks(TableDefinition table) {
    this.table = table;
    release = table.release();
  }

  static List<Finding> of(TableDefinition table) {
    ReleaseChecks checks = new ReleaseChecks(table);
    JsonNode transforms = table.json().findPath(POST_MERGE);
    if (!checks.release.has(Feature.POST_MERGE_TRANSFORMS)) {
      checks.droppedTransforms(transforms);
    } else if (!transforms.isEmpty()) {
      checks.postMergeTransforms(transforms);
    }
    if (!checks.release.has(Feature.NEWER_TYPES)) {
      checks.missingTypes();
    } else if (table.config().isUpsertEnabled() && !Feature.NEWER_TYPES.isPresent()) {
      checks.standIns();
    }
    if (checks.release.has(Feature.STRICT_OFFLINE_TABLES) && table.config().isUpsertEnabled()) {
      checks.offlineTable();
    }
    return checks.findings;
  }

  private void add(String setting, String cause, String remedy) {
    findings.add(Finding.of(Severity.ERROR, setting, cause, remedy));
  }

  private void droppedTransforms(JsonNode transforms) {
    List<String> settings = new ArrayList<>();
    for (JsonNode transform : transforms) {
      settings.add(
          JsonText.write("transform." + transform.path("columnName").asText())
              + ": "
              + JsonText.write(transform.path("transformFunction").asText()));
    }
    if (!settings.isEmpty()) {
      add(
          POST_MERGE,
          "Pinot " + release + " drops this field, so these columns would never be computed",
          "Put these in upsertConfig.metadataManagerConfigs instead: "
              + String.join(", ", settings));
    }
  }

  private void postMergeTransforms(JsonNode transforms) {
    if (!table.json().path("upsertConfig").has(POST_MERGE)) {
      add(
          POST_MERGE,
          "Pinot does not know this field here, and drops it",
          "Move it into upsertConfig");
    } else if (table.upsert().getMode() != UpsertConfig.Mode.PARTIAL) {
      add(POST_MERGE, "a FULL table merges nothing", "Use ingestionConfig.transformConfigs");
    } else if (!Feature.POST_MERGE_TRANSFORMS.isPresent()) {
      Table roles = Table.of(table.config(), table.upsert(), table.schema());
      for (String column : transforms.findValuesAsText("columnName")) {
        roles
            .roleOf(column)
            .ifPresent(
                role -> add(POST_MERGE, "'" + column + "' is a " + role, "Use another column"));
      }
      checkAsIngestionTransforms(transforms);
    }
  }

  /** They are held to the same rules. */
  private void checkAsIngestionTransforms(JsonNode transforms) {
    ObjectNode ingestion = JsonText.MAPPER.createObjectNode().set("transformConfigs", transforms);
    TableConfig plain =
        new TableConfigBuilder(TableType.OFFLINE)
            .setTableName("t")
            .setIngestionConfig(JsonText.bind(ingestion, IngestionConfig.class, table.source()))
            .build();
    try {
      TableConfigUtils.validateIngestionConfig(plain, table.schema());
    } catch (RuntimeException e) {
      add(POST_MERGE, "Pinot rejects it: " + Text.reason(e), "Correct that and check again");
    }
  }

  private void missingTypes() {
    table
        .schemaFile()
        .newerTypes()
        .forEach(
            (column, type) ->
                add(
                    column,
                    "Pinot " + release + " has no type " + type,
                    "Choose another type, or use Pinot " + PinotRelease.V1_6));
    for (FieldSpec field : table.schema().getAllFieldSpecs()) {
      // A consuming segment gives such a column a dictionary, which throws on every row.
      if (field.getDataType() == DataType.BYTES
          && !field.isSingleValueField()
          && table.config().getTableType() == TableType.REALTIME) {
        add(
            field.getName(),
            "Pinot "
                + release
                + " cannot consume a multi-value BYTES column, and drops every event",
            "Make it a multi-value STRING column of hex text");
      }
    }
  }

  /** What the kit would say of these columns, had it been shown their real types. */
  private void standIns() {
    if (table.upsert().getMode() != UpsertConfig.Mode.PARTIAL
        || !(table.runsOnKit() || table.namesRuleMerger())) {
      return;
    }
    Problems problems = new Problems();
    table
        .schemaFile()
        .newerTypes()
        .forEach(
            (column, type) -> {
              if (type.equals(NewerTypes.OPEN_STRUCT)) {
                Binder.refuseOpenStruct(column, problems);
              }
            });
    // The settings' own mistakes are reported elsewhere.
    for (Settings.ForColumn<RuleSpec> rule :
        new Settings(table.kitSettings(), new Problems()).rules) {
      String name = rule.value.map(spec -> Names.fold(spec.name)).orElse("");
      boolean isUuid =
          table.schemaFile().newerTypes().keySet().stream()
              .anyMatch(
                  column ->
                      column.equalsIgnoreCase(rule.column) && table.schemaFile().isUuid(column));
      if (isUuid && (name.equals("concat") || name.startsWith("json"))) {
        problems.add(
            rule.key,
            "the rule needs text, and '" + rule.column + "' is UUID",
            "Choose another rule or change the column");
      }
    }
    try {
      problems.throwIfAny();
    } catch (InvalidSettingsException e) {
      e.problems().forEach(problem -> findings.add(new Finding(Severity.ERROR, problem)));
    }
  }

  private void offlineTable() {
    if (table.config().getTableType() != TableType.OFFLINE) {
      return;
    }
    if (table.upsert().getMode() == UpsertConfig.Mode.PARTIAL) {
      add(
          "upsertConfig.mode",
          "Pinot " + release + " has no PARTIAL OFFLINE tables",
          "Use FULL, which gives the same rows");
    }
    if (table.comparisonColumns().isEmpty()) {
      add(
          "upsertConfig.comparisonColumns",
          "Pinot " + release + " needs a column that orders an OFFLINE table's rows",
          "Name one, or a time column");
    }
  }
}
