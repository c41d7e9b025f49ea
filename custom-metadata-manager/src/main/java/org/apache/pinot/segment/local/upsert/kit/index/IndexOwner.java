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
      };

  /** An entry that is not live may be discarded. */
  boolean isLive(long location);

  /** While the index holds no more than this, it need ask about no entry. */
  long liveEntries();

  /** Confirms a key from its row: false only if the row can be read and has another key. */
  boolean mayHold(long location, EncodedKey key);
}
