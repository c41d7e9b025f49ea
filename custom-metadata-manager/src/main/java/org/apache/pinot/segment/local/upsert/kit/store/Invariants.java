package org.apache.pinot.segment.local.upsert.kit.store;

import static com.google.common.base.Preconditions.checkState;

import java.util.HashSet;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** What must hold of a store between two changes. It reads every row, so it is for tests. */
public final class Invariants {
  private final KeyStore store;
  private final EncodedKey rivalKey = new EncodedKey();

  private Invariants(KeyStore store) {
    this.store = store;
  }

  /** Throws an IllegalStateException if one is broken. */
  public static void check(KeyStore store) {
    store.run(new Invariants(store)::checkAll);
  }

  private void checkAll() {
    Set<String> names = new HashSet<>();
    long keys = 0;
    for (TrackedSegment segment : store.segments(any -> true)) {
      checkState(names.add(segment.name), "Segment %s is there twice", segment.name);
      checkState(
          !segment.isLoading() && !segment.isDismissed(),
          "Segment %s is left %s",
          segment.name,
          segment.state());
      keys += segment.keyCount();
      if (segment.isReadable()) {
        checkRows(segment);
      }
    }
    checkState(keys == store.keyCount(), "Segments have %s keys of %s", keys, store.keyCount());
  }

  private void checkRows(TrackedSegment segment) {
    MutableRoaringBitmap holders = new MutableRoaringBitmap();
    RowWalk.overAll(
        store,
        segment,
        (key, batch, row) -> {
          if (key.location() == Location.of(segment, batch.docIds[row], batch.deleted[row])) {
            holders.add(batch.docIds[row]);
            checkChain(key.location(), batch.keys[row]);
          }
        });
    checkState(
        holders.getCardinality() == segment.keyCount(),
        "Segment %s counts %s keys, and the index points to its rows %s",
        segment.name,
        segment.keyCount(),
        holders);
    MutableRoaringBitmap valid = segment.hasValidDocs() ? segment.validDocs().copy(true) : holders;
    checkState(
        segment.hasUnindexedRows() ? valid.contains(holders) : valid.equals(holders),
        "Segment %s has the valid rows %s, and the index points to %s",
        segment.name,
        valid,
        holders);
  }

  /** A chain holds rows of one key, and runs on only through provisional segments. */
  private void checkChain(long holder, EncodedKey key) {
    Set<Long> chain = new HashSet<>();
    long at = holder;
    for (TrackedSegment its = store.segmentAt(at); its != null; its = store.segmentAt(at)) {
      checkState(chain.add(at), "A chain runs in a circle through %s", its.name);
      if (its.isReadable()) {
        its.columns().readKey(Location.docId(at), rivalKey);
        checkState(rivalKey.isSameAs(key), "A chain has another key's row in %s", its.name);
      }
      at = its.previous.get(Location.docId(at));
      checkState(at == Location.NONE || its.isProvisional(), "%s has previous rows", its.name);
    }
  }
}
