package org.apache.pinot.segment.local.upsert.kit.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pools that are large enough to get memory ready ahead of its use. */
class PagePoolTest {
  private static final long MEGABYTE = 1 << 20;
  private static final int WORDS_PER_PAGE = Page.BYTES / Long.BYTES;

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(ints = {17, 18, 19, 33, 40, 99})
  void memoryIsCountedAndTheWholeCapIsUsedBeforeAnySpills(int capInMegabytes) {
    long cap = capInMegabytes * MEGABYTE;
    MemoryBudget budget = new MemoryBudget(cap, MemoryBudget.UNLIMITED, directory);
    try (PagePool pool = new PagePool(budget)) {
      Region region = pool.newRegion();
      for (long bytes = Page.BYTES; bytes <= 44 * MEGABYTE; bytes += Page.BYTES) {
        region.ensureBytes(bytes);
        long ahead = bytes < 16 * MEGABYTE ? 0 : 3 * MEGABYTE;
        assertThat(budget.bytesInMemory())
            .isBetween(Math.min(cap, bytes), Math.min(cap, bytes + ahead));
        assertThat(budget.bytesSpilled()).isEqualTo(Math.max(0, bytes - cap));
      }
    }
    assertThat(budget.bytesInMemory() + budget.bytesSpilled()).isZero();
  }

  /** Each pool is filled and freed faster than the background can follow. */
  @ParameterizedTest
  @ValueSource(ints = {16, 24, 32, 48, 64})
  void gettingMemoryReadyChangesNoneThatIsInUse(int megabytes) {
    MemoryBudget budget =
        new MemoryBudget(MemoryBudget.UNLIMITED, MemoryBudget.UNLIMITED, directory);
    int words = (int) (megabytes * MEGABYTE / Long.BYTES);
    try (PagePool pool = new PagePool(budget)) {
      Region region = pool.newRegion();
      for (int word = 0; word < words; word += WORDS_PER_PAGE) {
        region.ensureBytes((word + 1L) * Long.BYTES);
        region.setWord(word, ~word);
      }
      assertThat(
              IntStream.iterate(0, word -> word < words, word -> word + WORDS_PER_PAGE)
                  .filter(word -> region.getWord(word) != ~word))
          .isEmpty();
    }
  }
}
