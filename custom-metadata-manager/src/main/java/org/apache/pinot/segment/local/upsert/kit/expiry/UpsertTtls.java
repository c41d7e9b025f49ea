package org.apache.pinot.segment.local.upsert.kit.expiry;

import org.apache.pinot.segment.local.upsert.UpsertContext;

/** An upsert table's two TTLs, in the unit of its comparison column; 0 stands for none. */
public final class UpsertTtls {
  public final double ofKeys;
  public final double ofTombstones;

  /** Whether a tombstone stays for as long as another segment has its key. */
  public final boolean countsSegments;

  public final FutureLimit futureLimit;

  public UpsertTtls(UpsertContext context, FutureLimit futureLimit) {
    ofKeys = context.getMetadataTTL();
    ofTombstones = context.getDeletedKeysTTL();
    countsSegments = context.isEnableDeletedKeysCompactionConsistency();
    this.futureLimit = futureLimit;
  }

  public boolean arePresent() {
    return ofKeys > 0 || ofTombstones > 0;
  }
}
