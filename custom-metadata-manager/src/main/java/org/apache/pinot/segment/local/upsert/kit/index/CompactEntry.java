package org.apache.pinot.segment.local.upsert.kit.index;

import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyForm;

/**
 * A handle on a key of a compact index, which is live in its whole part or its table, or neither.
 */
final class CompactEntry implements IndexEntry {
  /** For a whole key that has moved to the table. It is never live. */
  static final long MOVED = 1;

  private final CompactTable table;
  private final KeyIndex wholeKeys;
  private final IndexEntry whole;
  private final IndexOwner owner;
  private final boolean hasCounter;

  private EncodedKey key = new EncodedKey();
  private long fingerprint;
  private boolean hasSoughtWhole;
  private boolean isWhole;
  private CompactShard shard;

  /** Where the fingerprint's slots begin. */
  private int first;

  /** Negative if the table does not have the key. */
  private int slot = -1;

  /** The last row that was found to have this key, which need not be read again. */
  private long confirmed;

  private long changesSeen;

  CompactEntry(CompactTable table, KeyIndex wholeKeys, IndexOwner owner, boolean hasCounter) {
    this.table = table;
    this.wholeKeys = wholeKeys;
    this.owner = owner;
    this.hasCounter = hasCounter;
    whole = wholeKeys.newEntry();
    shard = table.shardOf(0);
  }

  /** Turns to a slot of the table without knowing its key. */
  void visit(CompactShard visited, int visitedSlot) {
    shard = visited;
    slot = visitedSlot;
    isWhole = false;
    changesSeen = table.changes;
  }

  @Override
  public long seek(EncodedKey sought) {
    key = sought;
    fingerprint = table.fingerprintOf(key.hash());
    confirmed = 0;
    hasSoughtWhole = false;
    if (wholeKeys.size() > 0) {
      // Its cache miss then overlaps that of the search among the whole keys.
      table.shardOf(fingerprint).touch(fingerprint);
    }
    find();
    return location();
  }

  private void find() {
    slot = -1;
    isWhole = wholeKeys.size() > 0 && owner.isLive(whole().location());
    if (!isWhole) {
      findInTable();
    }
    changesSeen = table.changes;
  }

  private void findInTable() {
    shard = table.shardOf(fingerprint);
    first = shard.first(fingerprint);
    for (int at = first; ; at++) {
      int number = shard.numberAt(at, fingerprint);
      if (number == 0) {
        return;
      }
      long location = table.locationAt(shard, at);
      if (owner.withdraws(location)) {
        table.relocate(shard, at, 0);
      } else if (table.blocks.isLive(number)
          && (location == confirmed || owner.mayHold(location, key))) {
        confirmed = location;
        slot = at;
        return;
      }
    }
  }

  private IndexEntry whole() {
    if (!hasSoughtWhole) {
      whole.seek(key);
      hasSoughtWhole = true;
    }
    return whole;
  }

  private void follow() {
    if (changesSeen != table.changes) {
      find();
    }
  }

  @Override
  public long location() {
    follow();
    return isWhole ? whole.location() : slot < 0 ? 0 : table.locationAt(shard, slot);
  }

  @Override
  public boolean readComparison(ComparisonValue out) {
    follow();
    return isWhole && whole.readComparison(out);
  }

  @Override
  public void reserve(ComparisonValue value, long location) {
    follow();
    if (isWhole || !owner.canConfirm(location)) {
      whole().reserve(value, location);
    } else if (slot < 0) {
      // Any key may have to be held whole later, so none may be longer than that allows.
      Blobs.sizeOf(key.form() == KeyForm.BYTES ? key.bytes().length : 0);
      if (table.reserve(shard, fingerprint)) {
        find();
      }
    }
  }

  @Override
  public void put(ComparisonValue value, long location) {
    reserve(value, location);
    if (isWhole || !owner.canConfirm(location)) {
      putWhole(value, location);
    } else {
      if (slot < 0) {
        slot = table.insert(shard, first, fingerprint, location);
        changesSeen = table.changes;
      } else {
        table.relocate(shard, slot, location);
      }
      confirmed = location;
    }
  }

  @Override
  public void hold(ComparisonValue value) {
    putWhole(value, location());
  }

  private void putWhole(ComparisonValue value, long location) {
    whole().put(value, location);
    if (slot >= 0) {
      if (hasCounter) {
        whole.setCounter(shard.counterAt(slot));
      }
      table.relocate(shard, slot, 0);
      shard.vacated++;
      slot = -1;
    }
    if (!isWhole) {
      isWhole = true;
      changesSeen = ++table.changes;
    }
  }

  @Override
  public void relocate(long location) {
    follow();
    if (isWhole) {
      whole.relocate(location);
    } else {
      table.relocate(shard, slot, location);
    }
  }

  @Override
  public void dropComparison() {
    follow();
    if (isWhole) {
      whole.dropComparison();
    }
  }

  @Override
  public long counter() {
    follow();
    return isWhole ? whole.counter() : shard.counterAt(slot);
  }

  @Override
  public void setCounter(long counter) {
    follow();
    if (isWhole) {
      whole.setCounter(counter);
    } else {
      shard.setCounter(slot, counter);
    }
  }
}
