package org.apache.pinot.segment.local.upsert.kit.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyHash;
import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What only the compact index promises. Here a row's key is its doc id. */
class CompactSlotsTest implements IndexOwner {
  private static final KeyHash HASH = new KeyHash(1);
  private static final int KEYS = 1_000_000;

  private final MemoryBudget budget =
      new MemoryBudget(MemoryBudget.UNLIMITED, MemoryBudget.UNLIMITED, Path.of("unused"));
  private final PagePool pool = new PagePool(budget);
  private final KeyIndex index =
      new CompactKeyIndex(
          pool, HASH, ComparisonForm.WORD, false, CompactKeyIndex.FINGERPRINT_BITS, this);
  private final EncodedKey key = new EncodedKey();
  private IndexEntry entry = index.newEntry();
  private long oldestLive = 1;
  private boolean isConsuming;

  @Override
  public boolean isLive(long location) {
    return location >>> Integer.SIZE >= oldestLive;
  }

  @Override
  public long liveEntries() {
    return 0;
  }

  @Override
  public boolean mayHold(long location, EncodedKey sought) {
    return !isLive(location) || keyOf((int) location, new EncodedKey()).isSameAs(sought);
  }

  @Override
  public boolean canConfirm(long location) {
    return !isConsuming;
  }

  @AfterEach
  void close() {
    pool.close();
  }

  @Test
  void consumedKeysOfAnyLengthShrinkToTheirSlots() {
    isConsuming = true;
    IntStream.range(0, KEYS).forEach(doc -> put(doc, 1));
    assertThat(budget.bytesInMemory() / KEYS).isGreaterThan(60);

    isConsuming = false;
    index.expectManyKeys();
    KeyIndexContract.repeat(index.shed(any -> true));
    KeyIndexContract.repeat(index.trim());
    KeyIndexContract.repeat(pool::shrink);

    assertThat((double) budget.bytesInMemory() / KEYS).isLessThan(13.5);
    assertThat(
            IntStream.range(0, KEYS).filter(doc -> entry.seek(keyOf(doc, key)) != (1L << 32 | doc)))
        .isEmpty();
  }

  @Test
  void roomIsMadeOnlyForKeysThatLeftNoSlotBehind() {
    CompactTable table =
        new CompactTable(pool, false, CompactKeyIndex.FINGERPRINT_BITS, this, () -> true);
    KeyIndex whole = new ExactKeyIndex(pool, ComparisonForm.WORD, false, this);
    entry = new CompactEntry(table, whole, this, false);
    IntStream.range(0, 50_000).forEach(doc -> put(doc, 1));
    isConsuming = true;
    IntStream.range(0, 20_000).forEach(doc -> put(doc, 2));
    CompactShard shard = table.shardOf(0);

    KeyIndexContract.repeat(table.makeRoom(20_000));
    assertThat(table.shardOf(0)).isSameAs(shard);

    KeyIndexContract.repeat(table.makeRoom(40_000));
    assertThat(table.shardOf(0).hasRoomFor(40_000)).isTrue();
  }

  @Test
  void aBlocksNumberIsUsedAgainOnlyWhenNoSlotHasIt() {
    IntStream.range(0, 3000).forEach(doc -> put(doc, doc + 1));
    IntStream.range(0, 100_000).forEach(doc -> put(3000 + doc, 3000));
    oldestLive = 2501;
    assertThat(index.isWorthScanning(100_500)).isTrue();

    for (KeyIndex.Scan scan = index.scan(); scan.hasNext(); ) {
      scan.step(any -> {});
    }
    assertThat(index.isWorthScanning(100_500)).isFalse();
    IntStream.range(0, 3000).forEach(doc -> put(200_000 + doc, 5000 + doc));

    AtomicInteger live = new AtomicInteger();
    for (KeyIndex.Scan scan = index.scan(); scan.hasNext(); ) {
      scan.step(any -> live.incrementAndGet());
    }
    assertThat(live).hasValue(103_500);
  }

  private static EncodedKey keyOf(int doc, EncodedKey out) {
    HASH.bytes(("a key that is longer than a slot " + doc).getBytes(StandardCharsets.UTF_8), out);
    return out;
  }

  private void put(int doc, long segment) {
    entry.seek(keyOf(doc, key));
    entry.put(new ComparisonValue(), segment << Integer.SIZE | doc);
  }
}
