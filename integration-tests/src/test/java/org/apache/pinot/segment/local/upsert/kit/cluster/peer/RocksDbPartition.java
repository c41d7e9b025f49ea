package org.apache.pinot.segment.local.upsert.kit.cluster.peer;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.ConcurrentMapPartitionUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.RecordInfo;
import org.apache.pinot.segment.local.upsert.UpsertContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.segment.spi.index.mutable.ThreadSafeMutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksObject;
import org.rocksdb.WriteOptions;

/**
 * Keeps each key's row and LONG time in RocksDB, with no log, Bloom filters and a cache that holds
 * it all. It is built again at each start, and never forgets a key, which flatters it.
 */
final class RocksDbPartition extends ConcurrentMapPartitionUpsertMetadataManager {
  private static final int BLOOM_BITS = 10;
  private static final long CACHE_BYTES = 4L << 30;

  static {
    RocksDB.loadLibrary();
  }

  private final LRUCache cache = new LRUCache(CACHE_BYTES);
  private final BloomFilter filter = new BloomFilter(BLOOM_BITS);
  private final Options options =
      new Options()
          .setCreateIfMissing(true)
          .setTableFormatConfig(
              new BlockBasedTableConfig().setBlockCache(cache).setFilterPolicy(filter));
  private final WriteOptions writes = new WriteOptions().setDisableWAL(true);
  private final RocksDB map =
      Failable.get(() -> RocksDB.open(options, Files.createTempDirectory("rocksdb").toString()));
  private final List<ThreadSafeMutableRoaringBitmap> validRows = new ArrayList<>();
  private final ByteBuffer entry = ByteBuffer.allocate(2 * Long.BYTES);
  private int consuming = -1;

  RocksDbPartition(String table, int partition, UpsertContext context) {
    super(table, partition, context);
  }

  @Override
  protected void doAddOrReplaceSegment(
      ImmutableSegmentImpl segment,
      ThreadSafeMutableRoaringBitmap valid,
      ThreadSafeMutableRoaringBitmap queryable,
      Iterator<RecordInfo> rows,
      IndexSegment old,
      MutableRoaringBitmap validInOld) {
    segment.enableUpsert(this, valid, queryable);
    int number = register(valid);
    rows.forEachRemaining(row -> move(row, number));
    if (validInOld != null) {
      validInOld.clear();
    }
  }

  @Override
  protected synchronized boolean doAddRecord(MutableSegment segment, RecordInfo row) {
    if (consuming < 0 || validRows.get(consuming) != segment.getValidDocIds()) {
      consuming = register(segment.getValidDocIds());
    }
    return move(row, consuming);
  }

  private synchronized int register(ThreadSafeMutableRoaringBitmap valid) {
    validRows.add(valid);
    return validRows.size() - 1;
  }

  private synchronized boolean move(RecordInfo row, int segment) {
    byte[] key = row.getPrimaryKey().asBytes();
    long time = (Long) row.getComparisonValue();
    try {
      if (map.get(key, entry.array()) != RocksDB.NOT_FOUND) {
        if (time < entry.getLong(Long.BYTES)) {
          return false;
        }
        validRows.get(entry.getInt(0)).remove(entry.getInt(Integer.BYTES));
      }
      map.put(
          writes, key, entry.clear().putInt(segment).putInt(row.getDocId()).putLong(time).array());
    } catch (RocksDBException e) {
      throw new IllegalStateException(e);
    }
    validRows.get(segment).add(row.getDocId());
    return true;
  }

  @Override
  protected synchronized void doClose() {
    Stream.of(map, writes, options, filter, cache).forEach(RocksObject::close);
  }
}
