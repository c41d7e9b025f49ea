package org.apache.pinot.segment.local.upsert.kit.merge.state;

import org.jspecify.annotations.Nullable;

/** A place in a key's pages, and what the ids of one comparison column are from there backwards. */
final class PageLink {
  final long name;

  /** How many pages there are from here on. */
  final long depth;

  final boolean numbered;
  private final @Nullable Object newest;
  private final long highest;

  /** To the pages before this state. */
  PageLink(RowState state, int clock) {
    AppliedIds ids = state.ids.get(clock);
    name = state.lastPage;
    depth = state.pages;
    numbered = ids.numbered;
    newest = ids.paged;
    highest = ids.highestPaged;
  }

  /** Whether any page from here on has ids of the present kind. */
  boolean leadsOn() {
    return depth > 0 && newest != null;
  }

  boolean mayLeadTo(long id, Object time) {
    return leadsOn() && (numbered ? id <= highest : reaches(time));
  }

  boolean reaches(Object time) {
    return Times.isWithin(time, newest);
  }
}
