package org.apache.pinot.segment.local.upsert.kit.history;

import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;
import org.apache.pinot.segment.local.upsert.kit.memory.WordTable;
import org.apache.pinot.segment.local.upsert.kit.merge.state.PagedIds;

/** The ids that were read from pages. Past a few megabytes they are in mapped scratch files. */
public final class IdWords implements PagedIds.Words {
  private static final long MOST_MEMORY = 32L << 20;

  private final MemoryBudget budget;
  private PagePool pool;
  private WordTable table;

  public IdWords(MemoryBudget tables) {
    budget = tables.share(MOST_MEMORY);
    pool = new PagePool(budget);
    table = new WordTable(pool);
  }

  @Override
  public void add(long word) {
    table.add(word | 1);
  }

  @Override
  public boolean contains(long word) {
    return table.find(word, found -> found == (word | 1)) != 0;
  }

  @Override
  public long size() {
    return table.size();
  }

  @Override
  public void clear() {
    pool.close();
    pool = new PagePool(budget);
    table = new WordTable(pool);
  }
}
