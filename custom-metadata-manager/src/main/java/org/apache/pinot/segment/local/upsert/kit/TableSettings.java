package org.apache.pinot.segment.local.upsert.kit;

import java.util.List;
import java.util.Objects;
import org.apache.pinot.segment.local.upsert.kit.merge.InvalidSettingsException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.SettingProblem;
import org.apache.pinot.segment.local.upsert.kit.segment.UpsertColumns;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.utils.CommonConstants.Server.Upsert;

/** All that the kit takes from a table's configuration, parsed and checked once. */
public final class TableSettings {
  private final UpsertColumns columns;
  private final MergePlan mergePlan;
  private final IndexSettings index;
  private final IndexLayout layout;

  private TableSettings(
      UpsertColumns columns, MergePlan mergePlan, IndexSettings index, IndexLayout layout) {
    this.columns = columns;
    this.mergePlan = mergePlan;
    this.index = index;
    this.layout = layout;
  }

  /**
   * Parses an upsert table's configuration.
   *
   * @param server the server's settings under {@code pinot.server.instance.upsert}
   * @throws InvalidSettingsException with every problem found
   */
  public static TableSettings of(TableConfig table, Schema schema, PinotConfiguration server) {
    UpsertConfig upsert = Objects.requireNonNull(table.getUpsertConfig(), "No upsertConfig");
    List<String> comparisonColumns = comparisonColumnsOf(table, upsert);
    List<SettingProblem> problems = TableChecks.ofColumns(schema, comparisonColumns);
    MergePlan mergePlan = null;
    if (problems.isEmpty()) {
      try {
        mergePlan = MergePlan.of(table, schema, allowsConsumptionDuringCommit(server));
      } catch (InvalidSettingsException e) {
        problems.addAll(e.problems());
      }
    }
    problems.addAll(TableChecks.ofConfig(table, upsert, schema));
    IndexSettings index = new IndexSettings(upsert, server, problems);
    if (mergePlan == null || !problems.isEmpty()) {
      throw new InvalidSettingsException(problems);
    }
    UpsertColumns columns = new UpsertColumns(upsert, schema, comparisonColumns);
    IndexLayout layout =
        new IndexLayout(columns, upsert.isEnableDeletedKeysCompactionConsistency());
    return new TableSettings(columns, mergePlan, index, layout);
  }

  @SuppressWarnings("deprecation") // Servers still honour the setting.
  private static boolean allowsConsumptionDuringCommit(PinotConfiguration server) {
    return server.getProperty(Upsert.DEFAULT_ALLOW_PARTIAL_UPSERT_CONSUMPTION_DURING_COMMIT, false);
  }

  private static List<String> comparisonColumnsOf(TableConfig table, UpsertConfig upsert) {
    if (upsert.getComparisonColumns() != null) {
      return upsert.getComparisonColumns();
    }
    String timeColumn = table.getValidationConfig().getTimeColumnName();
    return timeColumn == null ? List.of() : List.of(timeColumn);
  }

  public MergePlan mergePlan() {
    return mergePlan;
  }

  public IndexLayout layout() {
    return layout;
  }

  UpsertColumns columns() {
    return columns;
  }

  IndexSettings index() {
    return index;
  }
}
