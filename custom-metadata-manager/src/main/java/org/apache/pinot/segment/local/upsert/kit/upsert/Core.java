package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.function.LongConsumer;
import org.apache.pinot.segment.local.upsert.kit.partition.PinotServer;
import org.apache.pinot.segment.local.upsert.kit.partition.SegmentJobs;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.Ranking;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.roaringbitmap.PeekableIntIterator;

/** The parts that every policy of one partition works with. */
final class Core {
  final UpsertTable table;
  final PinotHost host;
  final PinotServer server;
  final Bitmaps bitmaps;
  final KeyStore store;
  final Ranking ranking;
  final SegmentJobs jobs = new SegmentJobs();

  Core(UpsertTable table, PinotHost host, PinotServer server) {
    this.table = table;
    this.host = host;
    this.server = server;
    bitmaps = new Bitmaps(table, host);
    store = new KeyStore(table.columns, table.index, table.budget, table.readLimits, bitmaps);
    ranking =
        new Ranking(
            store,
            table.columns.comparisons(),
            (one, other) ->
                host.winsTie(one.name, one.creationTime, other.name, other.creationTime));
  }

  SegmentRows rowsOf(TrackedSegment tracked) {
    return new SegmentRows(tracked.segment(), table.columns, tracked.creationTime);
  }

  /** For consistent deletes: one more segment holds the key, or its first does. */
  void countSegment(KeyCursor key, boolean isFirst) {
    if (table.countsSegments) {
      key.setCounter(isFirst ? 1 : key.counter() + 1);
    }
  }

  /** Visits the rows that are not valid only because a provisional row outranks them. */
  void forEachHeldBack(LongConsumer visitor) {
    bitmaps.showAllWithheld();
    for (TrackedSegment provisional : store.segments(TrackedSegment::isProvisional)) {
      PeekableIntIterator holders = Bitmaps.validDocsOf(provisional.segment()).getIntIterator();
      while (holders.hasNext()) {
        long at = provisional.previous.get(holders.next());
        for (TrackedSegment its = store.segmentAt(at); its != null; its = store.segmentAt(at)) {
          visitor.accept(at);
          at = its.previous.get(Location.docId(at));
        }
      }
    }
  }
}
