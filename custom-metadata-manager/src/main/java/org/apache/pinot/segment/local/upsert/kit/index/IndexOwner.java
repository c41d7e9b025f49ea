package org.apache.pinot.segment.local.upsert.kit.index;

import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;

/** What an index may ask about the rows that its locations name. */
public interface IndexOwner {
  /** For an index whose entries all stay, and whose locations name no rows. */
  IndexOwner KEEPS_ALL =
      new IndexOwner() {
        @Override
        public boolean isLive(long location) {
          return true;
        }

        @Override
        public long liveEntries() {
          return Long.MAX_VALUE;
        }

        @Override
        public boolean mayHold(long location, EncodedKey key) {
          return true;
        }

        @Override
        public boolean canConfirm(long location) {
          return false;
        }
      };

  /**
   * An entry that is not live may be discarded. A location's lowest 16 bits make no difference, and
   * those of 0 to 65535 never are live.
   */
  boolean isLive(long location);

  /**
   * Hears that a lookup has met a live entry, and says whether that is to be discarded unseen. The
   * owner then enters its row again later.
   */
  default boolean withdraws(long location) {
    return false;
  }

  /** While the index holds no more than this, it need ask about no entry. */
  long liveEntries();

  /** Confirms a key from its row: false only if the row can be read and has another key. */
  boolean mayHold(long location, EncodedKey key);

  /**
   * Whether the row can be read for as long as its location is live, so its key need not be held.
   */
  boolean canConfirm(long location);
}
