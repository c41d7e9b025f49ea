package org.apache.pinot.segment.local.upsert.kit.merge;

import java.util.List;
import org.apache.pinot.segment.local.upsert.merger.PartialUpsertColumnarMerger;
import org.apache.pinot.spi.config.table.UpsertConfig;

/** The merge plan on Pinot's own manager. */
public final class RuleMerger extends PartialUpsertColumnarMerger {
  public RuleMerger(List<String> keys, List<String> comparisonColumns, UpsertConfig config) {
    super(keys, comparisonColumns, config);
  }
}
