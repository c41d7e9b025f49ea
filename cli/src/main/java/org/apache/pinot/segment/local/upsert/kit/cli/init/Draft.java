package org.apache.pinot.segment.local.upsert.kit.cli.init;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.check.ConfigChecks;
import org.apache.pinot.segment.local.upsert.kit.cli.check.Finding;
import org.apache.pinot.segment.local.upsert.kit.cli.table.SchemaFile;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;

/** A table's two files while they are made, and a line for each choice in them. */
final class Draft {
  private static final String STATE = "upsert_state";

  final ObjectNode schema;
  final List<String> choices = new ArrayList<>();
  ObjectNode config;
  private final PinotRelease release;

  Draft(ObjectNode config, ObjectNode schema, PinotRelease release) {
    this.config = config;
    this.schema = schema;
    this.release = release;
  }

  TableDefinition table() {
    return new TableDefinition(
        "the new table", config, SchemaFile.of(schema, "the new schema"), release);
  }

  List<Finding> findings() {
    return ConfigChecks.of(table());
  }

  void say(String choice, String reason) {
    choices.add(choice + ": " + reason + ".");
  }

  ObjectNode upsert() {
    return config.withObjectProperty("upsertConfig");
  }

  void set(String setting, String value) {
    upsert().withObjectProperty("metadataManagerConfigs").put(setting, value);
  }

  /**
   * Makes a change to the config, unless it changes nothing or {@code check} would object to it.
   */
  void offer(String choice, String reason, Runnable change) {
    ObjectNode before = config.deepCopy();
    List<String> known = findings().stream().map(Finding::toString).toList();
    change.run();
    Optional<Finding> objection =
        findings().stream().filter(each -> !known.contains(each.toString())).findFirst();
    if (objection.isPresent()) {
      config = before;
      say(
          "Left out, " + StringUtils.uncapitalize(choice),
          StringUtils.removeEnd(objection.get().problem().cause(), "."));
    } else if (!config.equals(before)) {
      say(choice, reason);
    }
  }

  void addStateColumn() {
    schema
        .withArrayProperty("dimensionFieldSpecs")
        .addObject()
        .put("name", STATE)
        .put("dataType", "BYTES");
    config
        .withArrayProperty("fieldConfigList")
        .addObject()
        .put("name", STATE)
        .put("encodingType", "RAW")
        .put("compressionCodec", "PASS_THROUGH");
    set(Setting.STATE_COLUMN.key, STATE);
    say(
        "State column " + STATE,
        "each row keeps its events' times there, so late events merge and deletes are final");
  }

  void setEventId(String column) {
    set(Setting.EVENT_ID.key, column);
    say("Event id " + column, "an event that is delivered again counts once");
  }
}
