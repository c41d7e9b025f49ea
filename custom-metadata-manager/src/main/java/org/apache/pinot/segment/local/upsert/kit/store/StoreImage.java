package org.apache.pinot.segment.local.upsert.kit.store;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.apache.pinot.segment.local.upsert.kit.index.KeyIndex;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageInput;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageOutput;
import org.apache.pinot.segment.local.upsert.kit.memory.PagePool;
import org.apache.pinot.segment.spi.IndexSegment;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** Writes a store's committed state to an image, and starts a store from one. */
public final class StoreImage {
  private final KeyStore store;
  private final SegmentRegistry segments;
  private final KeyIndex index;
  private final PagePool pool;
  private final Reclaimer reclaimer;

  StoreImage(
      KeyStore store,
      SegmentRegistry segments,
      KeyIndex index,
      PagePool pool,
      Reclaimer reclaimer) {
    this.store = store;
    this.segments = segments;
    this.index = index;
    this.pool = pool;
    this.reclaimer = reclaimer;
  }

  /**
   * After a stop, under the lock. It changes nothing, since a commit may still read the bitmaps.
   * Only sealed segments are listed, so the other slots will be dead.
   *
   * @param heldBack visits the rows that only provisional ones outrank
   */
  public void write(
      ImageOutput image, Function<TrackedSegment, String> stamps, Consumer<LongConsumer> heldBack)
      throws IOException {
    Map<TrackedSegment, MutableRoaringBitmap> sealed = new LinkedHashMap<>();
    segments
        .matching(each -> each.state() == SegmentState.SEALED)
        .forEach(each -> sealed.put(each, new MutableRoaringBitmap()));
    heldBack.accept(
        location -> {
          MutableRoaringBitmap docs = sealed.get(segments.at(location));
          if (docs != null) {
            docs.add(Location.docId(location));
          }
        });
    image.writeInt(segments.nextNumber());
    image.writeInt(sealed.size());
    for (Map.Entry<TrackedSegment, MutableRoaringBitmap> each : sealed.entrySet()) {
      image.requireTime();
      ImagedSegment.write(each.getKey(), stamps.apply(each.getKey()), each.getValue(), image);
    }
    index.writeTo(image);
  }

  /** Under the lock, before any segment has come. If it throws, the store is still empty. */
  public List<ImagedSegment> read(ImageInput image) throws IOException {
    int lastNumber = image.readInt();
    List<ImagedSegment> listed = new ArrayList<>();
    for (int left = image.readInt(); left > 0; left--) {
      listed.add(new ImagedSegment(image));
    }
    pool.setFilling(true);
    try {
      Runnable adopt = index.readFrom(image);
      image.finish();
      adopt.run();
    } finally {
      pool.setFilling(false);
    }
    segments.expect(listed, lastNumber);
    reclaimer.trimOnceQuiet();
    return listed;
  }

  /** Under the lock. The segment is loading, and holds the keys that are still its own. */
  public TrackedSegment register(
      IndexSegment segment, long creationTime, Optional<String> stateColumn, ImagedSegment imaged) {
    TrackedSegment tracked = store.register(imaged.number, segment, creationTime, null);
    segments.expectNoLonger(imaged);
    // Its keys can tie with another load's pages from now on.
    stateColumn.ifPresent(tracked.pages::readFrom);
    tracked.pages.expect(imaged.pages);
    segments.count(tracked, imaged.keys);
    if (imaged.hasUnindexedRows) {
      tracked.noteUnindexedRows();
    }
    if (tracked.hasValidDocs()) {
      imaged.toEnter.forEach((int docId) -> tracked.validDocs().remove(docId));
    }
    return tracked;
  }

  /** Under the lock. Lets go of the keys of a segment that will not come as it was. */
  public void abandon(ImagedSegment imaged) {
    segments.expectNoLonger(imaged);
    reclaimer.startIfWorthwhile();
  }
}
