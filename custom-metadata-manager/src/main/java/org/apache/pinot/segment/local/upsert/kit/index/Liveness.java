package org.apache.pinot.segment.local.upsert.kit.index;

/** Tells the index which entries it may discard when it reorganizes itself. */
public interface Liveness {
  /** For an index whose entries all stay. */
  Liveness ALL =
      new Liveness() {
        @Override
        public boolean isLive(long location) {
          return true;
        }

        @Override
        public long liveEntries() {
          return Long.MAX_VALUE;
        }
      };

  boolean isLive(long location);

  /** While the index holds no more than this, it asks about no entry. */
  long liveEntries();
}
