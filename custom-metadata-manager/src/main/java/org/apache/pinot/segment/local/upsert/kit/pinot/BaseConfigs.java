package org.apache.pinot.segment.local.upsert.kit.pinot;

import org.apache.pinot.segment.local.upsert.UpsertViewManager;
import org.apache.pinot.segment.local.upsert.kit.config.TableSettings;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;

/**
 * The table configs from which Pinot's base classes make their contexts. The kit keeps queries
 * consistent itself, whatever mode the table names, and wants one thing each of two of Pinot's.
 */
public final class BaseConfigs {
  private BaseConfigs() {}

  /** Under SYNC, a query asks for its views in one step with picking its segments. */
  public static TableConfig forQueries(TableConfig table) {
    return inMode(table, UpsertConfig.ConsistencyMode.SYNC);
  }

  /**
   * Under NONE, Pinot can drop or mark a late event, and serves one copy of a segment at a time.
   */
  public static TableConfig forChanges(TableConfig table) {
    return inMode(table, UpsertConfig.ConsistencyMode.NONE);
  }

  private static TableConfig inMode(TableConfig table, UpsertConfig.ConsistencyMode mode) {
    return TableSettings.withUpsert(
        table,
        upsert -> {
          // Pinot does neither under a consistency mode.
          if (mode != UpsertConfig.ConsistencyMode.NONE
              || upsert.getConsistencyMode() != UpsertConfig.ConsistencyMode.NONE) {
            upsert.setDropOutOfOrderRecord(false);
            upsert.setOutOfOrderRecordColumn(null);
          }
          upsert.setConsistencyMode(mode);
          if (upsert.getNewSegmentTrackingTimeMs() <= 0) {
            upsert.setNewSegmentTrackingTimeMs(
                UpsertViewManager.DEFAULT_NEW_SEGMENT_TRACKING_TIME_MS);
          }
          // The merge plan runs the merger class; Pinot's handler would make a second, unused one.
          upsert.setPartialUpsertMergerClass(null);
        });
  }
}
