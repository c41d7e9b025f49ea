package org.apache.pinot.segment.local.upsert.kit.merge;

import java.util.HashSet;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.merge.state.PagedIds;

final class HeapWords implements PagedIds.Words {
  private final Set<Long> words = new HashSet<>();

  @Override
  public void add(long word) {
    words.add(word);
  }

  @Override
  public boolean contains(long word) {
    return words.contains(word);
  }

  @Override
  public long size() {
    return words.size();
  }

  @Override
  public void clear() {
    words.clear();
  }
}
