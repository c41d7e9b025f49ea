package org.apache.pinot.segment.local.upsert.kit.store;

import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyForm;
import org.apache.pinot.segment.local.upsert.kit.segment.RowBatch;

/**
 * Gathers the rows of a load and hands them on a few shards at a time, so that one cache miss
 * serves several rows. The rows of one key keep their order. Keys of varying length pass straight
 * through, which bounds the heap held here.
 */
final class ShardGrouping implements Consumer<RowBatch> {
  // 8 MiB of heap while a load runs; twice as much loads no faster.
  private static final int MAX_ROWS = 1 << 18;
  private static final int ROW_WORDS = 4;

  private final ToIntFunction<KeyForm> groupBits;
  private final int heldRows;
  private final Lock turn;
  private final Consumer<RowBatch> next;
  private final RowBatch grouped = new RowBatch();
  private KeyForm form = KeyForm.BYTES;
  private int bits;
  private boolean isEmpty = true;
  private long[][] groups = {};
  private int[] ends = {};

  /**
   * Makes a grouping for a load of this many rows.
   *
   * @param groupBits by how many leading bits of their hashes keys of a form may be grouped; 0 for
   *     rows whose comparison values are not words
   * @param turn held while gathered rows are handed on
   */
  public ShardGrouping(
      ToIntFunction<KeyForm> groupBits, int rows, Lock turn, Consumer<RowBatch> next) {
    this.turn = turn;
    this.groupBits = groupBits;
    this.next = next;
    heldRows = Math.min(rows, MAX_ROWS);
  }

  @Override
  public void accept(RowBatch batch) {
    if (groups.length == 0) {
      makeGroups(batch.keys[0].form());
    }
    if (canGather(batch)) {
      if (gather(batch)) {
        flush();
      }
    } else {
      flush();
      next.accept(batch);
    }
  }

  /** Hands on every row that is still held. */
  public void flush() {
    if (isEmpty) {
      return;
    }
    turn.lock();
    try {
      for (int group = 0; group < groups.length; group++) {
        flush(group);
      }
      isEmpty = true;
    } finally {
      turn.unlock();
    }
  }

  private void makeGroups(KeyForm firstForm) {
    form = firstForm;
    int bitsForWholeBatches = 31 - Integer.numberOfLeadingZeros(heldRows / (2 * RowBatch.SIZE));
    bits = Math.min(groupBits.applyAsInt(form), bitsForWholeBatches);
    if (form != KeyForm.BYTES && bits > 0) {
      groups = new long[1 << bits][((heldRows >> bits) + RowBatch.SIZE) * ROW_WORDS];
      ends = new int[groups.length];
    }
  }

  private boolean canGather(RowBatch batch) {
    for (int row = 0; row < batch.count; row++) {
      if (groups.length == 0 || batch.keys[row].form() != form) {
        return false;
      }
    }
    return true;
  }

  /** Says whether some group might have no room for another batch. */
  private boolean gather(RowBatch batch) {
    isEmpty = false;
    int fullest = 0;
    for (int row = 0; row < batch.count; row++) {
      EncodedKey key = batch.keys[row];
      int group = (int) (key.hash() >>> (Long.SIZE - bits));
      long[] words = groups[group];
      int at = ends[group];
      words[at] = key.hash();
      words[at + 1] = key.second();
      words[at + 2] = batch.comparisons[row].word;
      words[at + 3] = (long) batch.docIds[row] << 1 | (batch.deleted[row] ? 1 : 0);
      ends[group] = at + ROW_WORDS;
      fullest = Math.max(fullest, ends[group]);
    }
    return fullest > groups[0].length - RowBatch.SIZE * ROW_WORDS;
  }

  private void flush(int group) {
    long[] words = groups[group];
    int at = 0;
    while (at < ends[group]) {
      grouped.count = Math.min(RowBatch.SIZE, (ends[group] - at) / ROW_WORDS);
      for (int row = 0; row < grouped.count; row++) {
        grouped.keys[row].set(form, words[at], words[at + 1]);
        grouped.comparisons[row].word = words[at + 2];
        grouped.docIds[row] = (int) (words[at + 3] >>> 1);
        grouped.deleted[row] = (words[at + 3] & 1) != 0;
        at += ROW_WORDS;
      }
      next.accept(grouped);
    }
    ends[group] = 0;
  }
}
