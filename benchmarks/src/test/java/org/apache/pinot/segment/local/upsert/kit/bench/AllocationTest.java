package org.apache.pinot.segment.local.upsert.kit.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import org.apache.pinot.segment.local.upsert.PartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.RecordInfo;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.data.readers.PrimaryKey;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AllocationTest {
  private static final int KEYS = 50_000;
  private static final int MAX_BYTES = 4;

  /** Only Pinot's bitmaps may allocate, which they do once for many rows. */
  @ParameterizedTest
  @EnumSource(names = {"LONG", "UUID_TEXT"})
  void anEventOfAnExistingKeyAllocatesNothingOfItsOwn(Workload workload) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    try (BenchTable table = new BenchTable(workload, Manager.KIT)) {
      PartitionUpsertMetadataManager manager = table.manager();
      long allocated = 0;
      // The first rounds add the keys and load classes. A busy machine needs more to compile them.
      for (int round = 0; round < 3 || (allocated / KEYS >= MAX_BYTES && round < 40); round++) {
        MutableSegment segment = table.nextConsuming(1).getSegment();
        RecordInfo[] records = new RecordInfo[KEYS];
        Arrays.setAll(
            records,
            key -> new RecordInfo(new PrimaryKey(workload.key(key)), key, table.nextTime(), false));
        GenericRow row = new GenericRow();
        row.putValues(workload.update(0, 0));
        long before = threads.getCurrentThreadAllocatedBytes();
        for (RecordInfo record : records) {
          manager.updateRecord(row, record);
          manager.addRecord(segment, record);
        }
        allocated = threads.getCurrentThreadAllocatedBytes() - before;
      }
      assertThat(allocated / KEYS).isLessThan(MAX_BYTES);
    }
  }
}
