package org.apache.pinot.segment.local.upsert.kit.embedded;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.indexsegment.mutable.MutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.UpsertContext;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StateHead;
import org.apache.pinot.segment.local.utils.HashUtils;
import org.apache.pinot.segment.local.utils.TableConfigUtils;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.data.readers.PrimaryKey;

/** The events that a consuming segment has taken, kept so that they can be consumed again. */
final class ConsumptionLog {
  private final List<Map<String, ?>> events = new ArrayList<>();
  private final List<Integer> rowsAfterEvent = new ArrayList<>();
  private final BitSet wonOnArrival = new BitSet();

  void add(Map<String, ?> event, IngestResult result, MutableSegmentImpl segment) {
    int rows = segment.getNumDocsIndexed();
    events.add(event);
    rowsAfterEvent.add(rows);
    for (int docId = rows - result.rowsWritten(); docId < rows; docId++) {
      wonOnArrival.set(
          docId, segment.getValidDocIds() == null || segment.getValidDocIds().contains(docId));
    }
  }

  int size() {
    return events.size();
  }

  List<Map<String, ?>> eventsFrom(int first) {
    return events.subList(first, events.size());
  }

  int rowsAfter(int eventCount) {
    return eventCount == 0 ? 0 : rowsAfterEvent.get(eventCount - 1);
  }

  /** The rows that a replica would commit had it stopped after this many events. */
  BitSet rowsCommittedAfter(
      int eventCount, MutableSegmentImpl segment, EmbeddedTableDataManager server) {
    BitSet kept = new BitSet();
    int rows = rowsAfter(eventCount);
    if (!TableConfigUtils.isCommitTimeCompactionEnabled(server.segments().tableConfig())) {
      kept.set(0, rows);
      return kept;
    }
    UpsertContext context = server.tableManager().getContext();
    Map<Object, Integer> lastWinners = new HashMap<>();
    for (int docId : wonOnArrival.get(0, rows).stream().toArray()) {
      PrimaryKey key =
          segment.getRecord(docId, new GenericRow()).getPrimaryKey(context.getPrimaryKeyColumns());
      lastWinners.put(HashUtils.hashPrimaryKey(key, context.getHashFunction()), docId);
    }
    lastWinners.values().forEach(kept::set);
    segment.getSegmentMetadata().getSchema().getAllFieldSpecs().stream()
        .filter(field -> field.getDataType() == DataType.BYTES && field.isSingleValueField())
        .forEach(
            field ->
                IntStream.range(0, rows)
                    .filter(
                        docId ->
                            StateHead.of(segment.getValue(docId, field.getName())).pageName != 0)
                    .forEach(kept::set));
    return kept;
  }
}
