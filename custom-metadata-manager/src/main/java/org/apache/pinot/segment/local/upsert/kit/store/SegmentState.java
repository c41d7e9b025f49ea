package org.apache.pinot.segment.local.upsert.kit.store;

/** Where a segment stands in its partition, and what may become of it. */
enum SegmentState {
  CONSUMING,
  /** A consuming segment on its way out. The keys that it still holds go back. */
  REWINDING,
  LOADING,
  /** Its load has failed. The keys that it took go back. */
  UNLOADING,
  SEALED,
  /** A sealed segment on its way out, whose rows can no longer confirm keys. */
  LEAVING,
  /** Unloaded, but expected back: its keys stay, and its rows cannot be read. */
  AWAY,
  GONE;

  boolean mayBecome(SegmentState next) {
    switch (this) {
      case CONSUMING:
        return next == REWINDING;
      case LOADING:
        return next == SEALED || next == UNLOADING;
      case SEALED:
        return next == LEAVING;
      case LEAVING:
        return next == AWAY || next == GONE;
      case GONE:
        return false;
      default:
        return next == GONE;
    }
  }

  /** The state in which a segment that is in this one leaves. */
  SegmentState dismissed() {
    switch (this) {
      case CONSUMING:
        return REWINDING;
      case LOADING:
        return UNLOADING;
      case SEALED:
        return LEAVING;
      default:
        return this;
    }
  }
}
