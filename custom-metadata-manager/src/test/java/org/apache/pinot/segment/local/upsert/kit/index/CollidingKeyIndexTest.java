package org.apache.pinot.segment.local.upsert.kit.index;

/** The compact index, with several keys to each fingerprint. */
class CollidingKeyIndexTest extends CompactKeyIndexTest {
  @Override
  int fingerprintBits() {
    return 15;
  }
}
