package org.apache.pinot.segment.local.upsert.kit.view;

import com.google.common.collect.Lists;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.List;
import java.util.Optional;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MutableRoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the index where some keys' rows are in a view. */
final class KeyRows {
  private static final Logger LOGGER = LoggerFactory.getLogger(KeyRows.class);
  private static final int KEYS_AT_A_TIME = 256;

  private final View view;
  private final KeyStore store;
  private final Int2ObjectMap<MutableRoaringBitmap> bySegment = new Int2ObjectOpenHashMap<>();

  private KeyRows(View view) {
    this.view = view;
    store = view.partition.store;
  }

  /** Empty if the index can no longer tell. */
  static Optional<KeyRows> find(View view, List<EncodedKey> keys) {
    KeyRows rows = new KeyRows(view);
    try {
      return Lists.partition(keys, KEYS_AT_A_TIME).stream().allMatch(rows::add)
          ? Optional.of(rows)
          : Optional.empty();
    } catch (RuntimeException e) {
      LOGGER.debug("The index cannot answer, so the query scans", e);
      return Optional.empty();
    }
  }

  /** Null if the index has none of the keys in that segment. */
  @Nullable MutableRoaringBitmap docsIn(TrackedSegment segment) {
    return bySegment.get(segment.number);
  }

  private boolean add(List<EncodedKey> keys) {
    LongSet rows = new LongOpenHashSet(keys.size());
    KeyCursor cursor = store.newCursor();
    if (!store.test(() -> seek(cursor, keys, rows))) {
      return false;
    }
    if (rows.longStream().anyMatch(this::mayBeNewer) && !goBack(rows)) {
      return false;
    }
    rows.longStream()
        .filter(view::contains)
        .forEach(
            row ->
                bySegment
                    .computeIfAbsent(
                        Location.segmentNumber(row), unused -> new MutableRoaringBitmap())
                    .add(Location.docId(row)));
    return true;
  }

  private boolean seek(KeyCursor cursor, List<EncodedKey> keys, LongSet rows) {
    for (EncodedKey key : keys) {
      cursor.seek(key);
      rows.add(store.firstShown(cursor.location()));
    }
    rows.remove(Location.NONE);
    return store.segmentChanges() == view.epoch;
  }

  private boolean mayBeNewer(long row) {
    return !view.contains(row)
        && view.consuming.stream().anyMatch(segment -> Location.isIn(row, segment));
  }

  /** Adds the rows that these have superseded since the view was taken. */
  private boolean goBack(LongSet rows) {
    RowJournal journal = view.partition.journal;
    LongArrayList entries = new LongArrayList();
    if (!journal.copy(view.position, journal.end(), entries)) {
      return false;
    }
    for (int i = entries.size() - 2; i >= 0; i -= 2) {
      if (entries.getLong(i) != Location.NONE && rows.contains(entries.getLong(i + 1))) {
        rows.add(entries.getLong(i));
      }
    }
    return true;
  }
}
