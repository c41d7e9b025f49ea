package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.Planner;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.NextSettings;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.merger.PartialUpsertMerger;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.Schema;

/** What stands behind the public types of {@code merge}. */
public final class KitPlanner implements Planner {
  @Override
  public MergePlan plan(
      TableConfig config, Schema schema, boolean serverAllowsConsumptionDuringCommit) {
    return CheckedPlan.check(config, schema, serverAllowsConsumptionDuringCommit);
  }

  @Override
  public PartialUpsertMerger mergerForStock(
      List<String> keyColumns, List<String> comparisonColumns, UpsertConfig upsert) {
    return new StockMerger(keyColumns, comparisonColumns, upsert);
  }

  @Override
  public boolean isSetting(String name) {
    return Setting.of(name).isPresent() || Setting.isOfKeys(name) || NextSettings.isNext(name);
  }
}
