package org.apache.pinot.segment.local.upsert.kit.index;

import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;

class CompactKeyIndexTest extends KeyIndexContract {
  int fingerprintBits() {
    return CompactKeyIndex.FINGERPRINT_BITS;
  }

  @Override
  KeyIndex newIndex(PagePool pages, ComparisonForm comparison, IndexOwner owner) {
    return new CompactKeyIndex(pages, HASH, comparison, true, fingerprintBits(), owner);
  }

  @Override
  boolean readsValuesFromRows() {
    return true;
  }
}
