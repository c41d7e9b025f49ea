package org.apache.pinot.segment.local.upsert.kit.metrics;

import org.apache.pinot.common.metrics.ServerGauge;
import org.apache.pinot.common.metrics.ServerMeter;
import org.apache.pinot.common.metrics.ServerMetrics;

/** Pinot's own meters and gauges of one partition. */
public final class PartitionMeters {
  private final ServerMetrics metrics = ServerMetrics.get();
  private final String table;
  private final int partition;

  public PartitionMeters(String table, int partition) {
    this.table = table;
    this.partition = partition;
  }

  public void countForTable(ServerMeter meter, long count) {
    if (count > 0) {
      metrics.addMeteredTableValue(table, meter, count);
    }
  }

  public void count(ServerMeter meter, long count) {
    if (count > 0) {
      metrics.addMeteredTableValue(table, String.valueOf(partition), meter, count);
    }
  }

  public void set(ServerGauge gauge, long value) {
    metrics.setValueOfPartitionGauge(table, partition, gauge, value);
  }
}
