package org.apache.pinot.segment.local.upsert.kit.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyForm;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyHash;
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
  static final KeyHash HASH = new KeyHash(1);
  private static final long DEAD = 1;
  private static final int SEGMENTS = 4;

  @TempDir Path directory;

  private final Map<Integer, Long> model = new HashMap<>();

  /** The key in each row. A location is a segment from 1 up, and a position here. */
  private final IntArrayList rows = new IntArrayList();

  private final EncodedKey key = new EncodedKey();
  private final ComparisonValue value = new ComparisonValue();
  private MemoryBudget budget;
  private PagePool pool;
  private KeyIndex index;
  private IndexEntry entry;
  private KeyForm form;

  abstract KeyIndex newIndex(PagePool pages, ComparisonForm comparison, IndexOwner owner);

  abstract boolean readsValuesFromRows();

  @Override
  public boolean mayHold(long location, EncodedKey sought) {
    return !isLive(location)
        || encode(rows.getInt((int) location), new EncodedKey()).isSameAs(sought);
  }

  /** The last segment is consuming. */
  @Override
  public boolean canConfirm(long location) {
    return isLive(location) && location >>> Integer.SIZE != SEGMENTS;
  }

  @Override
  public boolean isLive(long location) {
    return location >>> Integer.SIZE != 0;
  }

  @Override
  public long liveEntries() {
    return model.size();
  }

  private void open(KeyForm keyForm, boolean blobs, long limit) {
    form = keyForm;
    budget = new MemoryBudget(limit, MemoryBudget.UNLIMITED, directory.resolve("spill"));
    pool = new PagePool(budget);
    index = newIndex(pool, blobs ? ComparisonForm.BYTES : ComparisonForm.WORD, this);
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
        put(number);
      }
      if (step % 100_000 == 0) {
        reclaim();
        index.expectManyKeys();
      }
    }
    assertMatchesModel(100_000, blobs);
    assertThat(budget.bytesInMemory()).isLessThanOrEqualTo(limitInMegabytes << 20);
  }

  @ParameterizedTest
  @EnumSource(names = {"WORD", "PAIR"})
  void theShortWayTakesOnlyKeysThatAreNew(KeyForm keyForm) {
    open(keyForm, false, MemoryBudget.UNLIMITED);
    Random random = new Random(keyForm.ordinal());
    int added = 0;
    // Under this seed, the key 1 has the hash 0.
    put(1);
    for (int step = 0; step < 300_000; step++) {
      int number = random.nextInt(200_000);
      long location = newRow(number, 1);
      value.word = -location;
      if (step % 10 == 0) {
        remove(number);
      } else if (index.addIfNew(encode(number, key), value, location)) {
        assertThat(model.put(number, location)).isNull();
        seek(number);
        entry.setCounter(number);
        added++;
      } else {
        put(number);
      }
    }
    assertMatchesModel(200_000, false);
    assertThat(added).isPositive();
  }

  @ParameterizedTest
  @EnumSource(KeyForm.class)
  void memoryStaysLevelUnderChurnAndShrinksWhenKeysGo(KeyForm keyForm) {
    open(keyForm, false, MemoryBudget.UNLIMITED);
    int keys = 100_000;
    IntStream.range(0, keys).forEach(number -> put(number));
    long full = budget.bytesInMemory();
    for (int number = keys; number < 11 * keys; number++) {
      put(number);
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
    assertThatThrownBy(() -> IntStream.range(0, 100_000).forEach(number -> put(number)))
        .isInstanceOf(IndexMemoryError.class);
    assertMatchesModel(100_000, true);

    Files.delete(directory.resolve("spill"));
    IntStream.range(0, 100_000).forEach(number -> put(number));
    assertMatchesModel(100_000, true);
  }

  @Test
  void aKeyPastTheLimitIsRefused() {
    open(KeyForm.BYTES, false, MemoryBudget.UNLIMITED);
    HASH.bytes(new byte[(1 << 20) + 1], key);
    entry.seek(key);
    assertThatThrownBy(() -> entry.put(value, newRow(0, 1))).hasMessageContaining("1048576 bytes");
    assertThat(index.size()).isZero();
  }

  @Test
  void aClosedIndexThrowsInsteadOfReadingFreedMemory() {
    open(KeyForm.WORD, false, MemoryBudget.UNLIMITED);
    put(1);
    pool.close();
    assertThatThrownBy(() -> seek(1)).isInstanceOf(IndexOutOfBoundsException.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anEntryStaysOnItsKeyWhileAnotherGrowsTheIndex(boolean blobs) {
    open(KeyForm.WORD, blobs, MemoryBudget.UNLIMITED);
    long first = put(-1);
    EncodedKey held = new EncodedKey();
    HASH.word(-1, held);
    IndexEntry holder = index.newEntry();
    holder.seek(held);
    IntStream.range(0, 100_000).forEach(number -> put(number));
    assertThat(holder.location()).isEqualTo(first);
    long second = newRow(-1, 1);
    holder.relocate(second);

    assertThat(seek(-1)).isEqualTo(second);
    assertMatchesModel(100_000, blobs);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDroppedValueIsMissingUntilTheNextPut(boolean blobs) {
    open(KeyForm.BYTES, blobs, MemoryBudget.UNLIMITED);
    long first = put(0, SEGMENTS);
    entry.dropComparison();
    IntStream.range(1, 50_000).forEach(number -> put(number));
    assertThat(seek(0)).isEqualTo(first);
    assertThat(entry.readComparison(value)).isFalse();
    put(0, SEGMENTS);
    assertThat(entry.readComparison(value)).isTrue();
    assertMatchesModel(50_000, blobs);
  }

  @Test
  void aHeldKeyNeedsNoRow() {
    open(KeyForm.BYTES, true, MemoryBudget.UNLIMITED);
    long location = put(7, 1);
    entry.hold(value);
    value.bytes = new byte[0];

    assertThat(entry.readComparison(value)).isTrue();
    assertThat(value.bytes).isEqualTo(bytesFor(location));
    assertMatchesModel(100, true);
  }

  private long seek(int number) {
    return entry.seek(encode(number, key));
  }

  private EncodedKey encode(int number, EncodedKey out) {
    if (form == KeyForm.WORD) {
      HASH.word(number, out);
    } else if (form == KeyForm.PAIR) {
      HASH.pair(number / 7, number % 7, out);
    } else {
      HASH.bytes(("k".repeat(number % 90) + number).getBytes(StandardCharsets.UTF_8), out);
    }
    return out;
  }

  private long newRow(int number, int segment) {
    rows.add(number);
    return (long) segment << Integer.SIZE | rows.size() - 1;
  }

  private long put(int number) {
    return put(number, 1 + rows.size() % SEGMENTS);
  }

  private long put(int number, int segment) {
    long location = newRow(number, segment);
    seek(number);
    value.word = -location;
    value.bytes = bytesFor(location);
    entry.put(value, location);
    entry.setCounter(number);
    model.put(number, location);
    return location;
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
    repeat(index.shed(any -> true));
    repeat(index.trim());
    AtomicInteger visited = new AtomicInteger();
    for (KeyIndex.Scan scan = index.scan(); scan.hasNext(); ) {
      scan.step(each -> visited.incrementAndGet());
    }
    assertThat(visited).hasValue(model.size());
    repeat(pool::shrink);
  }

  static void repeat(BooleanSupplier step) {
    while (step.getAsBoolean()) {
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
    boolean valueIsRight =
        entry.readComparison(value)
            ? blobs ? Arrays.equals(value.bytes, bytesFor(location)) : value.word == -location
            : readsValuesFromRows() && canConfirm(location);
    return location == model.get(number) && entry.counter() == number && valueIsRight;
  }
}
