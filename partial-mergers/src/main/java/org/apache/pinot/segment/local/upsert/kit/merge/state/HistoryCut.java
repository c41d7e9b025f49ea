package org.apache.pinot.segment.local.upsert.kit.merge.state;

import com.google.common.collect.Lists;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes the events up to a delete out of a key's history. A page is a whole row, so every page
 * since the first of those events holds something of them. Those pages are released, and their
 * newer events move to the row. The table has one comparison column.
 */
public final class HistoryCut {
  private static final int ENTRY_BYTES = 11;

  private final RowState state;
  private final Object delete;
  private final int keep;
  private final LongSet released = new LongOpenHashSet();

  /** Newest first. */
  private final List<LoggedEvent> events = new ArrayList<>();

  private final List<AppliedIds.Run> runs = new ArrayList<>();
  private @Nullable RowState base;
  private boolean lacksNewerEvents;
  private long movedBytes;

  /** The state has been turned, if it was a page's. */
  public HistoryCut(RowState state, Object delete, int keep) {
    this.state = state;
    this.delete = delete;
    this.keep = keep;
  }

  /** Changes the state; false if that would move too much, and the state is then spoilt. */
  public boolean apply(PageReader reader, LongSupplier key, int mostBytes) {
    AppliedIds ids = state.ids.isEmpty() ? null : state.ids.get(0);
    move(state.log, ids == null ? List.of() : ids.runs);
    RowState last = state;
    while (last.pages > 0 && base == null) {
      RowState page = reader.stateOf(last.lastPage);
      if (page == null) {
        break;
      } else if (page.oldest != null && Times.compare(page.oldest, delete) > 0) {
        base = page;
      } else {
        released.add(page.name);
        AppliedIds its = idsOf(page, ids);
        move(page.log, its == null ? List.of() : its.leavingRuns());
        last = page;
      }
      if (movedBytes > mostBytes) {
        return false;
      }
    }
    relink(last, ids);
    if (reader.pages != null) {
      released.forEach((long name) -> Objects.requireNonNull(reader.pages).release(name));
    }
    if (reader.pages != null && ids != null && !released.isEmpty()) {
      reader.pages.ids().cutBack(key.getAsLong(), new PageLink(state, 0), released);
    }
    return true;
  }

  private static @Nullable AppliedIds idsOf(RowState page, @Nullable AppliedIds present) {
    return present == null || page.ids.isEmpty() || page.ids.get(0).numbered != present.numbered
        ? null
        : page.ids.get(0);
  }

  /** Ids stay if the fence does not bar their events, or if they are among the newest. */
  private void move(List<LoggedEvent> log, List<AppliedIds.Run> listed) {
    for (LoggedEvent event : Lists.reverse(log)) {
      if (Times.compare(event.time, delete) > 0) {
        events.add(event);
        movedBytes += ENTRY_BYTES + event.values.length;
      }
    }
    for (AppliedIds.Run run : Lists.reverse(listed)) {
      if (runs.size() < keep || Times.compare(run.time, delete) >= 0) {
        runs.add(run);
        movedBytes += ENTRY_BYTES;
      }
    }
  }

  private void relink(RowState last, @Nullable AppliedIds ids) {
    boolean isBroken = last.pages > 0 && base == null;
    // A row that came without a history may have replaced one whose pages are still there.
    if (!released.isEmpty()
        || isBroken
        || state.released != null
        || state.oldest == Times.Bound.BEFORE_ALL) {
      state.released = delete;
      state.writesAtRelease = state.writes;
    }
    if (Times.isWithin(state.unlogged == null ? Times.Bound.BEFORE_ALL : state.unlogged, delete)) {
      state.unlogged = null;
    }
    lacksNewerEvents = state.unlogged != null && !baseHasTheUnlogged();
    if (isBroken
        && state.logTag != 0
        && last.lastPageTime != null
        && !Times.isWithin(last.lastPageTime, delete)) {
      state.unlogged = Times.later(state.unlogged, last.lastPageTime);
      lacksNewerEvents = true;
    }
    if (ids != null) {
      relink(ids, idsOf(last, ids), isBroken);
    }
    state.pages = base == null ? 0 : last.pages;
    state.lastPage = base == null ? 0 : last.lastPage;
    state.lastPageTime = base == null ? null : last.lastPageTime;
    state.oldest = delete;
    state.log.clear();
    state.log.addAll(Lists.reverse(events));
  }

  private void relink(AppliedIds ids, @Nullable AppliedIds last, boolean isBroken) {
    if (isBroken && last != null && last.paged != null) {
      ids.distrustUpTo(last.paged);
    }
    ids.paged = base == null || last == null ? null : last.paged;
    ids.highestPaged = ids.paged == null || last == null ? Long.MIN_VALUE : last.highestPaged;
    ids.recent = ids.paged == null ? RecentIds.NONE : ids.recent;
    ids.runs.clear();
    ids.runs.addAll(Lists.reverse(runs));
    ids.runs.sort((left, right) -> Times.compare(left.time, right.time));
  }

  private boolean baseHasTheUnlogged() {
    return base != null
        && base.logTag == state.logTag
        && base.unlogged != null
        && state.unlogged != null
        && Times.compare(base.unlogged, state.unlogged) == 0;
  }

  /** Whether {@link #base} and the state's log now hold all events after the delete. */
  public boolean isComplete() {
    return !lacksNewerEvents;
  }

  /** The name of the newest page that holds nothing from before the delete, or 0. */
  public long base() {
    return base == null ? 0 : base.name;
  }
}
