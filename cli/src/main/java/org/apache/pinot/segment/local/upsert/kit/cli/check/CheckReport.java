package org.apache.pinot.segment.local.upsert.kit.cli.check;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.jspecify.annotations.Nullable;

/** What {@code check} has found of one table, for people and for programs. */
record CheckReport(
    String table, List<Finding> findings, long errors, @Nullable TableChange change) {
  List<String> lines() {
    List<String> lines = new ArrayList<>();
    findings.forEach(finding -> lines.addAll(finding.lines()));
    lines.add(
        table
            + ": "
            + Text.count(errors, "error")
            + ", "
            + Text.count(findings.size() - errors, "warning"));
    if (change != null) {
      change.differences().forEach(difference -> lines.add("changed: " + difference));
      lines.add(change.need().verdict);
    }
    return lines;
  }

  ObjectNode asJson() {
    ObjectNode json =
        JsonText.MAPPER
            .createObjectNode()
            .put("table", table)
            .put("errors", errors)
            .put("warnings", findings.size() - errors);
    ArrayNode list = json.putArray("findings");
    for (Finding finding : findings) {
      list.addObject()
          .put("severity", finding.isError() ? "error" : "warning")
          .put("setting", finding.problem().setting())
          .put("cause", finding.problem().cause())
          .put("remedy", finding.problem().remedy());
    }
    if (change != null) {
      ArrayNode differences =
          json.putObject("change")
              .put("needs", change.need().name().toLowerCase(Locale.ROOT))
              .putArray("differences");
      change.differences().forEach(differences::add);
    }
    return json;
  }
}
