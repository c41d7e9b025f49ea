package org.apache.pinot.segment.local.upsert.kit.bench;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.spi.data.readers.PrimaryKey;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.FlushOptions;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;

/**
 * A RocksDB map from a key to its location and comparison value, with no log, Bloom filters and a
 * block cache that holds it all. It flips no bitmaps and reads no segments, which flatters it.
 */
final class RocksDbPeer {
  private static final int BLOOM_BITS = 10;
  private static final long CACHE_BYTES = 2L << 30;
  private static final int UPDATES = Fixture.KEYS / 10;

  private final Workload workload;
  private final ByteBuffer value = ByteBuffer.allocate(2 * Long.BYTES);
  private long clock;

  RocksDbPeer(Workload workload) {
    this.workload = workload;
  }

  void run() throws IOException {
    RocksDB.loadLibrary();
    Path directory = Files.createTempDirectory(Files.createDirectories(Fixture.DATA), "rocksdb");
    try (LRUCache cache = new LRUCache(CACHE_BYTES);
        BloomFilter filter = new BloomFilter(BLOOM_BITS);
        Options options = new Options();
        WriteOptions writes = new WriteOptions();
        FlushOptions flush = new FlushOptions();
        RocksDB map =
            RocksDB.open(
                options
                    .setCreateIfMissing(true)
                    .setTableFormatConfig(
                        new BlockBasedTableConfig().setBlockCache(cache).setFilterPolicy(filter)),
                directory.toString())) {
      writes.setDisableWAL(true);
      long nanos = 0;
      for (long key = 0; key < Fixture.KEYS; key++) {
        nanos += move(map, writes, key, false);
      }
      Meters.report("Load, ns a key", (double) nanos / Fixture.KEYS);
      map.flush(flush.setWaitForFlush(true));
      map.compactRange();
      Meters.report(
          "Bytes a key in files",
          (double) FileUtils.sizeOfDirectory(directory.toFile()) / Fixture.KEYS);
      update(map, writes);
      Meters.report("Update in the index, ns", update(map, writes));
      Meters.report(
          "Bytes a key in the cache and filters",
          (double) (cache.getUsage() + map.getLongProperty("rocksdb.estimate-table-readers-mem"))
              / Fixture.KEYS);
    } catch (RocksDBException e) {
      throw new IOException(e);
    } finally {
      FileUtils.deleteDirectory(directory.toFile());
    }
  }

  private double update(RocksDB map, WriteOptions writes) throws RocksDBException {
    long nanos = 0;
    for (long key : new SplittableRandom(clock).longs(UPDATES, 0, Fixture.KEYS).toArray()) {
      nanos += move(map, writes, key, true);
    }
    return (double) nanos / UPDATES;
  }

  /**
   * Reads the key's entry and writes the next, as an upsert must, and returns how long that took.
   */
  private long move(RocksDB map, WriteOptions writes, long number, boolean exists)
      throws RocksDBException {
    byte[] key = new PrimaryKey(workload.key(number)).asBytes();
    long start = System.nanoTime();
    checkState((map.get(key, value.array()) != RocksDB.NOT_FOUND) == exists);
    map.put(
        writes,
        key,
        value.putLong(0, clock).putLong(Long.BYTES, Fixture.START_TIME + clock++).array());
    return System.nanoTime() - start;
  }
}
