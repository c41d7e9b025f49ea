package org.apache.pinot.segment.local.upsert.kit.store;

import org.apache.pinot.segment.local.upsert.kit.memory.Region;

/** By doc id, where each key of a provisional segment returns to if that segment goes away. */
public final class PreviousLocations {
  private final Region words;

  PreviousLocations(Region words) {
    this.words = words;
  }

  public long get(int docId) {
    return docId < docs() ? words.getWord(docId) : Location.NONE;
  }

  /** Gets the memory that {@link #set} needs for a location other than none. */
  public void reserve(int docId) {
    words.ensureBytes((docId + 1L) * Long.BYTES);
  }

  public void set(int docId, long location) {
    if (location != Location.NONE || docId < docs()) {
      words.setWord(docId, location);
    }
  }

  /** No doc from here on has a previous location. */
  public int docs() {
    return (int) (words.bytes() / Long.BYTES);
  }

  void release() {
    words.release();
  }
}
