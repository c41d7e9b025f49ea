package org.apache.pinot.segment.local.upsert.kit.index;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Ints;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyForm;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyHash;
import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The exact index with slots of every size. */
class SlotFormatsTest {
  private static final KeyHash HASH = new KeyHash(1);
  private static final int KEYS = 200_000;

  private final MemoryBudget budget =
      new MemoryBudget(MemoryBudget.UNLIMITED, MemoryBudget.UNLIMITED, Path.of("unused"));
  private final PagePool pool = new PagePool(budget);
  private final EncodedKey key = new EncodedKey();
  private final ComparisonValue value = new ComparisonValue();

  @AfterEach
  void close() {
    pool.close();
  }

  @ParameterizedTest
  @CsvSource({
    "WORD,NONE,false,16",
    "BYTES,NONE,false,24",
    "PAIR,NONE,false,24",
    "WORD,WORD,false,24",
    "PAIR,WORD,false,32",
    "PAIR,WORD,true,40"
  })
  void everyFieldSurvivesGrowth(
      KeyForm form, ComparisonForm comparison, boolean hasCounter, int bytesOfAKey) {
    IndexEntry entry =
        new ExactKeyIndex(pool, comparison, hasCounter, IndexOwner.KEEPS_ALL).newEntry();
    for (int number = 1; number <= KEYS; number++) {
      entry.seek(encode(form, number));
      value.word = -number;
      entry.put(value, number);
      if (hasCounter) {
        entry.setCounter(3L * number);
      }
    }
    KeyIndexContract.repeat(pool::shrink);

    assertThat(IntStream.rangeClosed(1, KEYS))
        .allMatch(
            number ->
                entry.seek(encode(form, number)) == number
                    && entry.readComparison(value) == (comparison != ComparisonForm.NONE)
                    && (comparison == ComparisonForm.NONE || value.word == -number)
                    && (!hasCounter || entry.counter() == 3L * number));
    assertThat(budget.bytesInMemory())
        .isLessThan((long) (KEYS * bytesOfAKey / Density.EXACT.lower) + (3 << 19));
  }

  /** Its first word looks like a gap's. */
  @Test
  void aKeyWhoseHashIsZeroHidesNoOther() {
    IndexEntry entry =
        new ExactKeyIndex(pool, ComparisonForm.NONE, false, IndexOwner.KEEPS_ALL).newEntry();
    for (int hash = 0; hash < 5000; hash++) {
      key.set(KeyForm.WORD, hash, 0);
      entry.seek(key);
      entry.put(value, hash + 1);
    }
    for (int hash = 0; hash < 5000; hash++) {
      key.set(KeyForm.WORD, hash, 0);
      assertThat(entry.seek(key)).isEqualTo(hash + 1);
    }
  }

  private EncodedKey encode(KeyForm form, int number) {
    if (form == KeyForm.WORD) {
      HASH.word(number, key);
    } else if (form == KeyForm.PAIR) {
      HASH.pair(number / 7, number % 7, key);
    } else {
      HASH.bytes(Ints.toByteArray(number), key);
    }
    return key;
  }
}
