package org.apache.pinot.segment.local.upsert.kit.merge;

import java.util.List;
import java.util.Map;
import org.apache.pinot.segment.local.segment.readers.LazyRow;
import org.apache.pinot.segment.local.upsert.merger.PartialUpsertMerger;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.readers.GenericRow;

/**
 * The merge plan as a {@code partialUpsertMergerClass}, for Pinot's own manager.
 *
 * <p>That manager shows a merger no schema and calls it only for updates that are in order. So
 * types are taken from the event's values, and settings that need more are refused.
 */
public final class RuleMerger implements PartialUpsertMerger {
  private final PartialUpsertMerger rules;

  /**
   * Called by Pinot.
   *
   * @throws InvalidSettingsException with every problem that shows without a schema
   */
  public RuleMerger(
      List<String> primaryKeyColumns, List<String> comparisonColumns, UpsertConfig upsertConfig) {
    rules = Planner.KIT.mergerForStock(primaryKeyColumns, comparisonColumns, upsertConfig);
  }

  @Override
  public void merge(LazyRow previousRow, GenericRow newRow, Map<String, Object> resultHolder) {
    rules.merge(previousRow, newRow, resultHolder);
  }
}
