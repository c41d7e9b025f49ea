package org.apache.pinot.segment.local.upsert.kit.merge.state;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One row's bookkeeping. */
public final class RowState {
  /** The row's only comparison value. If the row has another, something else has changed it. */
  public @Nullable Object rowTime;

  /** The time of the key's newest delete. */
  public @Nullable Object fence;

  /** One for each comparison column, or none. */
  public final List<AppliedIds> ids = new ArrayList<>(1);

  /** By {@link ColumnTimes#tag}. */
  public final Map<Integer, ColumnTimes> columns = new TreeMap<>();

  /** How many states the key has had. It orders a page and a row that tie. */
  long writes;

  /** Whether they began on a row without state, and so do not count on from earlier pages. */
  public boolean beganMidway;

  /** No event in the row is older. */
  public @Nullable Object oldest;

  /** The events since the last page, as they arrived. */
  public final List<LoggedEvent> log = new ArrayList<>();

  /** Stands for the columns that are logged, and for their rules; 0 if none is. */
  public int logTag;

  /** The newest time of an event in the row that no log has under this tag. */
  public @Nullable Object unlogged;

  /** Its own name, if the row is a page; otherwise 0. */
  long name;

  /** How many pages the key has before this row. */
  long pages;

  /** The name of the newest of them, or 0. */
  long lastPage;

  /** That page's time. */
  @Nullable Object lastPageTime;

  /** The newest delete that made pages useless, and {@link #writes} at that moment. */
  @Nullable Object released;

  long writesAtRelease;

  /** Makes a page's state into the one that the next row begins with; says whether it was one. */
  public boolean turnPage(int keep) {
    if (name == 0) {
      return false;
    }
    lastPage = name;
    lastPageTime = rowTime;
    name = 0;
    pages++;
    log.clear();
    ids.forEach(each -> each.leaveToPage(keep));
    return true;
  }

  /** The name of the page before this row, or 0. */
  public long lastPage() {
    return lastPage;
  }

  /** Gives the state of a row that was changed without an event. It is no page. */
  public byte[] writeCorrected() {
    writes++;
    return StateFormat.write(this);
  }

  /** Moves every time that is later than this one back to it. Ids keep theirs, as repeats do. */
  public void turnBackTo(Object time) {
    UnaryOperator<@Nullable Object> back = each -> each == null ? null : Times.atMost(each, time);
    rowTime = back.apply(rowTime);
    fence = back.apply(fence);
    oldest = back.apply(oldest);
    unlogged = back.apply(unlogged);
    released = back.apply(released);
    lastPageTime = back.apply(lastPageTime);
    ids.forEach(each -> each.forgotten = back.apply(each.forgotten));
    log.replaceAll(
        event -> new LoggedEvent(Times.atMost(event.time, time), event.retracts, event.values));
  }

  /** Whether a delete that this row knows has made a page of its key useless. */
  public boolean hasReleased(RowState page) {
    if (released == null) {
      return false;
    }
    boolean cameAfter =
        page.released != null
            && page.writesAtRelease == writesAtRelease
            && Times.compare(page.released, released) == 0;
    return !cameAfter && (page.oldest == null || Times.isWithin(page.oldest, released));
  }

  /** The state in words, given the name for each tag that the table still uses. */
  public String describe(Map<Integer, String> columnsByTag) {
    List<String> parts = new ArrayList<>();
    ids.forEach(each -> parts.add(each.describe()));
    if (fence != null) {
      parts.add("deleted at " + Times.describe(fence));
    }
    columns.entrySet().stream()
        .filter(entry -> columnsByTag.containsKey(entry.getKey()))
        .map(entry -> columnsByTag.get(entry.getKey()) + " " + entry.getValue().describe())
        .sorted()
        .forEach(parts::add);
    return parts.isEmpty() ? "nothing to remember" : String.join("; ", parts);
  }
}
