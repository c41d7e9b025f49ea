package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import java.util.Iterator;
import java.util.List;

/** What a batch does with each key. One serves a slice, on one thread. */
public interface KeyWork extends AutoCloseable {
  /**
   * Takes all that has one word, which is one key unless hashes collide.
   *
   * @param events in the order of their files, and then as each file has them
   */
  void run(List<StoredKey> stored, Iterator<Entry> events, SliceOutput output);

  @Override
  default void close() {}
}
