package org.apache.pinot.segment.local.upsert.kit.inprocess;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.segment.local.upsert.kit.inprocess.PlainTable.Change;

/** The events that a key has taken. Its row is those after its last delete, sorted and folded. */
final class KeyHistory {
  private final DrawnTable table;

  /** The uploaded row that it began with, if any. */
  private final Change upload;

  /** As they arrived. */
  private final List<Change> events;

  KeyHistory(DrawnTable table) {
    this(table, null, List.of());
  }

  private KeyHistory(DrawnTable table, Change upload, List<Change> events) {
    this.table = table;
    this.upload = upload;
    this.events = events;
  }

  static KeyHistory ofUpload(DrawnTable table, Change row) {
    return new KeyHistory(table, row, List.of());
  }

  /** Not if it is a repeat, may be in the upload, or is from before a delete. */
  boolean takes(Change event) {
    boolean mayBeKnown = events.contains(event) || (upload != null && event.ts() <= upload.ts());
    return !(table.hasEventIds && mayBeKnown)
        && Lists.reverse(with(event).inOrder()).stream()
            .takeWhile(each -> each != event)
            .noneMatch(Change::gone);
  }

  KeyHistory with(Change event) {
    return new KeyHistory(table, upload, ListUtils.union(events, List.of(event)));
  }

  private List<Change> inOrder() {
    return Stream.concat(Stream.ofNullable(upload), events.stream())
        .sorted(Comparator.comparingLong(Change::ts).thenComparingInt(this::numberOf))
        .toList();
  }

  private int numberOf(Change event) {
    return table.hasNumberedIds && event != upload ? event.serial() : 0;
  }

  Change row() {
    List<Change> all = inOrder();
    Change last = Iterables.getLast(all);
    long n = 0;
    String text = null;
    for (Change event : all) {
      if (event.gone()) {
        text = null;
        // What an upload's sum is made of, nothing tells.
        n = upload != null && event.ts() < upload.ts() ? n : 0;
      } else {
        boolean isBack = event.back() && event != upload;
        n += isBack ? -event.n() : event.n();
        text = isBack || event.text() == null ? text : event.text();
      }
    }
    return last.gone() ? last : new Change(last.id(), last.ts(), n, text, false, false, 0);
  }
}
