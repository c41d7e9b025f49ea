package org.apache.pinot.segment.local.upsert.kit.merge;

import java.util.List;
import java.util.ServiceLoader;
import org.apache.pinot.segment.local.upsert.merger.PartialUpsertMerger;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.Schema;

/**
 * Not for users' code. The rules build on this package, so it reaches them as a service and imports
 * none of them.
 */
public interface Planner {
  Planner KIT =
      ServiceLoader.load(Planner.class, Planner.class.getClassLoader()).findFirst().orElseThrow();

  MergePlan plan(TableConfig config, Schema schema, boolean serverAllowsConsumptionDuringCommit);

  PartialUpsertMerger mergerForStock(
      List<String> keyColumns, List<String> comparisonColumns, UpsertConfig upsert);

  boolean isSetting(String name);
}
