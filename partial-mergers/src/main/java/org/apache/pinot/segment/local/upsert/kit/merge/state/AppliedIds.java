package org.apache.pinot.segment.local.upsert.kit.merge.state;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The ids of the events that a row has taken, with their times in one comparison column. */
public final class AppliedIds {
  /** Consecutive numbers, or one hash, with the newest of their times. */
  static final class Run {
    final long first;
    final long last;
    final Object time;

    Run(long first, long last, Object time) {
      this.first = first;
      this.last = last;
      this.time = time;
    }
  }

  /** Whether the ids are numbers and not hashes. */
  public final boolean numbered;

  /** Oldest first. */
  final List<Run> runs;

  /** The newest time of an id that is neither here nor in a page. */
  @Nullable Object forgotten;

  /** The newest time of an id that is only in a page. */
  @Nullable Object paged;

  /** The highest such id, if they are numbered. */
  long highestPaged = Long.MIN_VALUE;

  RecentIds recent = RecentIds.NONE;

  /** In a page: how many of the oldest runs the next row leaves to it. */
  int leaving;

  public AppliedIds(boolean numbered) {
    this(numbered, new ArrayList<>(), null);
  }

  AppliedIds(boolean numbered, List<Run> runs, @Nullable Object forgotten) {
    this.numbered = numbered;
    this.runs = runs;
    this.forgotten = forgotten;
  }

  public boolean contains(long id) {
    for (int i = runs.size() - 1; i >= 0; i--) {
      Run run = runs.get(i);
      if (run.first <= id && id <= run.last) {
        return true;
      }
    }
    return false;
  }

  public boolean mayHaveForgotten(Object time) {
    return Times.isWithin(time, forgotten);
  }

  /** Notes that events up to this time may have been applied without being listed. */
  public void distrustUpTo(Object time) {
    forgotten = Times.later(forgotten, time);
  }

  /** For ids of the other kind, which none of these can be matched with. */
  public AppliedIds ofOtherKind() {
    AppliedIds other = new AppliedIds(!numbered, new ArrayList<>(), forgotten);
    runs.forEach(run -> other.distrustUpTo(run.time));
    if (paged != null) {
      other.distrustUpTo(paged);
    }
    return other;
  }

  /** Adds an id that it does not contain. */
  public void add(long id, Object time) {
    long first = id;
    long last = id;
    Object newest = time;
    for (int i = runs.size() - 1; numbered && i >= 0; i--) {
      Run run = runs.get(i);
      if ((run.last < id && run.last + 1 == id) || (run.first > id && run.first - 1 == id)) {
        first = Math.min(first, run.first);
        last = Math.max(last, run.last);
        newest = Times.later(newest, run.time);
        runs.remove(i);
      }
    }
    int place = runs.size();
    while (place > 0 && Times.compare(runs.get(place - 1).time, newest) > 0) {
      place--;
    }
    runs.add(place, new Run(first, last, newest));
  }

  /** Those that only this page has. */
  List<Run> leavingRuns() {
    return runs.subList(0, leaving);
  }

  /** Makes a page's ids into those that the next row begins with. */
  void leaveToPage(int keep) {
    for (Run run : leavingRuns()) {
      paged = Times.later(paged, run.time);
      highestPaged = numbered ? Math.max(highestPaged, run.last) : highestPaged;
    }
    recent = numbered ? recent : recent.with(leavingRuns(), keep);
    leavingRuns().clear();
    leaving = 0;
  }

  String describe() {
    String listed = runs.size() + (runs.size() == 1 ? " event id" : " event ids");
    if (numbered && !runs.isEmpty()) {
      listed =
          runs.stream()
              .sorted(Comparator.comparingLong(run -> run.first))
              .map(run -> run.first == run.last ? "" + run.first : run.first + " to " + run.last)
              .collect(Collectors.joining(", ", "event ids ", ""));
    }
    listed += paged == null ? "" : ", more in pages up to " + Times.describe(paged);
    return forgotten == null ? listed : listed + ", forgotten up to " + Times.describe(forgotten);
  }
}
