package org.apache.pinot.segment.local.upsert.kit.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyForm;
import org.apache.pinot.segment.local.upsert.kit.memory.IndexMemoryError;
import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every kind of index must do. Each kind's test extends this. */
abstract class KeyIndexContract implements IndexOwner {
  private static final long DEAD = 1;

  @TempDir Path directory;

  private final Map<Integer, Long> model = new HashMap<>();
  private final EncodedKey key = new EncodedKey();
  private final ComparisonValue value = new ComparisonValue();
  private MemoryBudget budget;
  private PagePool pool;
  private KeyIndex index;
  private IndexEntry entry;
  private KeyForm form;

  abstract KeyIndex newIndex(PagePool pages, boolean comparisonIsBlob, IndexOwner owner);

  @Override
  public boolean mayHold(long location, EncodedKey sought) {
    return true;
  }

  @Override
  public boolean isLive(long location) {
    return location != DEAD;
  }

  @Override
  public long liveEntries() {
    return model.size();
  }

  private void open(KeyForm keyForm, boolean blobs, long limit) {
    form = keyForm;
    budget = new MemoryBudget(limit, MemoryBudget.UNLIMITED, directory.resolve("spill"));
    pool = new PagePool(budget);
    index = newIndex(pool, blobs, this);
    entry = index.newEntry();
  }

  @AfterEach
  void closingReturnsAllMemory() {
    pool.close();
    assertThat(budget.bytesInMemory() + budget.bytesSpilled()).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "WORD,false,999",
    "PAIR,false,999",
    "BYTES,false,999",
    "WORD,true,999",
    "BYTES,true,999",
    "PAIR,true,1",
    "BYTES,false,0"
  })
  void behavesAsAMapThroughGrowthRemovalAndSpilling(
      KeyForm keyForm, boolean blobs, long limitInMegabytes) {
    open(keyForm, blobs, limitInMegabytes << 20);
    Random random = new Random(keyForm.ordinal());
    for (int step = 1; step <= 300_000; step++) {
      int number = random.nextInt(100_000);
      if (random.nextInt(5) == 0) {
        remove(number);
      } else {
        put(number, step + DEAD);
      }
      if (step % 100_000 == 0) {
        reclaim();
      }
    }
    assertMatchesModel(100_000, blobs);
    assertThat(budget.bytesInMemory()).isLessThanOrEqualTo(limitInMegabytes << 20);
  }

  @ParameterizedTest
  @EnumSource(KeyForm.class)
  void memoryStaysLevelUnderChurnAndShrinksWhenKeysGo(KeyForm keyForm) {
    open(keyForm, false, MemoryBudget.UNLIMITED);
    int keys = 100_000;
    IntStream.range(0, keys).forEach(number -> put(number, 2));
    long full = budget.bytesInMemory();
    for (int number = keys; number < 11 * keys; number++) {
      put(number, 2);
      remove(number - keys);
    }
    assertThat(budget.bytesInMemory()).isLessThan(2 * full);
    IntStream.range(10 * keys + 1000, 11 * keys).forEach(this::remove);
    reclaim();
    assertThat(budget.bytesInMemory()).isLessThan(full / 4);
    assertMatchesModel(11 * keys, false);
  }

  @ParameterizedTest
  @EnumSource(KeyForm.class)
  void runningOutOfMemoryChangesNoEntry(KeyForm keyForm) throws IOException {
    open(keyForm, true, 1 << 20);
    Files.createFile(directory.resolve("spill"));
    assertThatThrownBy(() -> IntStream.range(0, 100_000).forEach(number -> put(number, 2)))
        .isInstanceOf(IndexMemoryError.class);
    assertMatchesModel(100_000, true);

    Files.delete(directory.resolve("spill"));
    IntStream.range(0, 100_000).forEach(number -> put(number, 3));
    assertMatchesModel(100_000, true);
  }

  @Test
  void aKeyPastTheLimitIsRefused() {
    open(KeyForm.BYTES, false, MemoryBudget.UNLIMITED);
    key.setBytes(new byte[(1 << 20) + 1]);
    entry.seek(key);
    assertThatThrownBy(() -> entry.put(value, 2)).hasMessageContaining("1048576 bytes");
    assertThat(index.size()).isZero();
  }

  @Test
  void aClosedIndexThrowsInsteadOfReadingFreedMemory() {
    open(KeyForm.WORD, false, MemoryBudget.UNLIMITED);
    put(1, 2);
    pool.close();
    assertThatThrownBy(() -> seek(1)).isInstanceOf(IndexOutOfBoundsException.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anEntryStaysOnItsKeyWhileAnotherGrowsTheIndex(boolean blobs) {
    open(KeyForm.WORD, blobs, MemoryBudget.UNLIMITED);
    put(-1, 7);
    EncodedKey held = new EncodedKey();
    held.setWord(-1);
    IndexEntry holder = index.newEntry();
    holder.seek(held);
    IntStream.range(0, 100_000).forEach(number -> put(number, 2));
    assertThat(holder.location()).isEqualTo(7);
    holder.relocate(9);
    assertThat(seek(-1)).isEqualTo(9);
    assertMatchesModel(100_000, blobs);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDroppedValueIsMissingUntilTheNextPut(boolean blobs) {
    open(KeyForm.BYTES, blobs, MemoryBudget.UNLIMITED);
    put(0, 2);
    entry.dropComparison();
    IntStream.range(1, 50_000).forEach(number -> put(number, 2));
    assertThat(seek(0)).isEqualTo(2);
    assertThat(entry.readComparison(value)).isFalse();
    put(0, 3);
    assertMatchesModel(50_000, blobs);
  }

  private long seek(int number) {
    if (form == KeyForm.WORD) {
      key.setWord(number);
    } else if (form == KeyForm.PAIR) {
      key.setPair(number / 7, number % 7);
    } else {
      key.setBytes(("k".repeat(number % 90) + number).getBytes(StandardCharsets.UTF_8));
    }
    return entry.seek(key);
  }

  private void put(int number, long location) {
    seek(number);
    value.word = -location;
    value.bytes = bytesFor(location);
    entry.put(value, location);
    entry.setCounter(number);
    model.put(number, location);
  }

  private static byte[] bytesFor(long location) {
    return ("v".repeat((int) (location % 20)) + location).getBytes(StandardCharsets.UTF_8);
  }

  private void remove(int number) {
    if (model.remove(number) != null) {
      seek(number);
      entry.relocate(DEAD);
    }
  }

  private void reclaim() {
    AtomicInteger visited = new AtomicInteger();
    for (KeyIndex.Scan scan = index.scan(); scan.hasNext(); ) {
      scan.step(each -> visited.incrementAndGet());
    }
    assertThat(visited).hasValue(model.size());
    while (pool.shrink()) {
      Thread.onSpinWait();
    }
  }

  private void assertMatchesModel(int numbers, boolean blobs) {
    assertThat(IntStream.range(0, numbers).filter(number -> !matchesModel(number, blobs)))
        .isEmpty();
  }

  private boolean matchesModel(int number, boolean blobs) {
    long location = seek(number);
    if (!model.containsKey(number)) {
      return location == 0 || location == DEAD;
    }
    return entry.readComparison(value)
        && location == model.get(number)
        && entry.counter() == number
        && (blobs ? Arrays.equals(value.bytes, bytesFor(location)) : value.word == -location);
  }
}
