package org.apache.pinot.segment.local.upsert.kit.index;

import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;

class ExactKeyIndexTest extends KeyIndexContract {
  @Override
  KeyIndex newIndex(PagePool pages, ComparisonForm comparison, IndexOwner owner) {
    return new ExactKeyIndex(pages, comparison, true, owner);
  }

  @Override
  boolean readsValuesFromRows() {
    return false;
  }
}
