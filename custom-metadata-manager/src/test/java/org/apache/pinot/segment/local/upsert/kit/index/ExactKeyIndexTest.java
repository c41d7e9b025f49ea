package org.apache.pinot.segment.local.upsert.kit.index;

import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;

class ExactKeyIndexTest extends KeyIndexContract {
  @Override
  KeyIndex newIndex(PagePool pages, boolean comparisonIsBlob, IndexOwner owner) {
    return new ExactKeyIndex(pages, comparisonIsBlob, true, owner);
  }

  @Override
  boolean readsValuesFromRows() {
    return false;
  }
}
