package org.apache.pinot.segment.local.upsert.kit.merge.state;

import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.longs.Long2ObjectLinkedOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.function.LongSupplier;

/**
 * Looks for an event's id in its key's pages. For a key whose search goes far back it keeps what it
 * has read, so that sending a whole history again reads each page once. The answers are the same
 * with and without that. One partition has one, under its lock.
 */
public final class PagedIds {
  /** A set of hashes off the heap. */
  public interface Words {
    void add(long word);

    boolean contains(long word);

    long size();

    void clear();
  }

  private static final int IDS_WORTH_KEEPING = 128;
  private static final int IDS_WORTH_A_PAGE = 16;
  private static final int MOST_KEYS = 1 << 15;
  private static final long SPARE_WORDS = 1 << 20;
  private static final long MOST_WORDS_PAST_A_SEGMENT = 1 << 25;

  /** An unbroken stretch of one key's pages whose ids are in the set. */
  private static final class Stretch {
    final long salt;
    PageLink top;
    PageLink below;
    long words;

    Stretch(long salt, PageLink start) {
      this.salt = salt;
      top = start;
      below = start;
    }
  }

  private final Words words;
  private final Long2ObjectLinkedOpenHashMap<Stretch> stretches =
      new Long2ObjectLinkedOpenHashMap<>();
  private long salts;
  private long abandonedWords;
  private boolean wasUsed;
  private boolean reliesOnADelete;

  public PagedIds(Words words) {
    this.words = words;
  }

  /** For an id that the row does not list. A text id matches only with its time, unless recent. */
  public static Verdict search(
      RowState state, int clock, long id, Object time, PageReader reader, LongSupplier key) {
    AppliedIds ids = state.ids.get(clock);
    if (ids.recent.mayContain(id) && !Times.isWithin(time, ids.paged)) {
      return searchRecent(state, clock, id, reader);
    } else if (!Times.isWithin(time, ids.paged)) {
      return Verdict.NEW;
    } else if (reader.pages == null) {
      return Verdict.UNKNOWN;
    }
    Verdict verdict =
        reader.pages.ids().searchAll(state, clock, id, time, reader, key.getAsLong() + clock);
    return verdict == Verdict.NEW && ids.recent.mayContain(id)
        ? searchRecent(state, clock, id, reader)
        : verdict;
  }

  private static Verdict searchRecent(RowState state, int clock, long id, PageReader reader) {
    int left = state.ids.get(clock).recent.size();
    for (PageLink link = new PageLink(state, clock); left > 0 && link.leadsOn(); ) {
      RowState page = reader.stateOf(link.name);
      if (page == null) {
        break;
      } else if (page.ids.get(clock).contains(id)) {
        return Verdict.SEEN;
      }
      left -= page.ids.get(clock).leaving;
      link = new PageLink(page, clock);
    }
    return Verdict.NEW;
  }

  private Verdict searchAll(
      RowState state, int clock, long id, Object time, PageReader reader, long key) {
    PageLink start = new PageLink(state, clock);
    boolean numbered = state.ids.get(clock).numbered;
    // Until it has caught up, it may have ids of pages that it does not name.
    Stretch stretch = stretches.remove(key);
    if (stretch != null && catchUp(stretch, start, clock, reader)) {
      stretches.put(key, stretch);
    } else if (stretch != null) {
      abandonedWords += stretch.words;
      stretch = null;
    }
    long wanted = wordOf(numbered, id, time);
    int read = 0;
    for (PageLink link = start; stretch == null; ) {
      RowState page = link.mayLeadTo(id, time) ? reader.stateOf(link.name) : null;
      if (page == null) {
        return verdictAt(link, id, time);
      }
      read += Math.max(IDS_WORTH_A_PAGE, page.ids.get(clock).leaving);
      if (read > IDS_WORTH_KEEPING) {
        stretch = begin(key, start);
      } else if (has(page.ids.get(clock), id, wanted)) {
        return Verdict.SEEN;
      }
      link = new PageLink(page, clock);
    }
    wasUsed = true;
    while (!words.contains(salted(stretch, wanted))) {
      RowState page = stretch.below.mayLeadTo(id, time) ? reader.stateOf(stretch.below.name) : null;
      if (page == null) {
        return verdictAt(stretch.below, id, time);
      }
      keep(stretch, page.ids.get(clock));
      stretch.below = new PageLink(page, clock);
    }
    return Verdict.SEEN;
  }

  private static Verdict verdictAt(PageLink end, long id, Object time) {
    return end.mayLeadTo(id, time) && end.reaches(time) ? Verdict.UNKNOWN : Verdict.NEW;
  }

  private static boolean has(AppliedIds page, long id, long word) {
    for (AppliedIds.Run run : page.leavingRuns()) {
      if (run.first <= id && id <= run.last && wordOf(page.numbered, id, run.time) == word) {
        return true;
      }
    }
    return false;
  }

  /** Adds the pages since the stretch's newest, and says whether they lead to it. */
  private boolean catchUp(Stretch stretch, PageLink start, int clock, PageReader reader) {
    PageLink link = start;
    while (link.depth > stretch.top.depth) {
      RowState page = link.leadsOn() ? reader.stateOf(link.name) : null;
      if (page == null) {
        return false;
      }
      keep(stretch, page.ids.get(clock));
      link = new PageLink(page, clock);
    }
    boolean joins = link.name == stretch.top.name;
    stretch.top = start;
    return joins;
  }

  private void keep(Stretch stretch, AppliedIds page) {
    long before = words.size();
    for (AppliedIds.Run run : page.leavingRuns()) {
      for (long offset = 0; offset <= run.last - run.first; offset++) {
        words.add(salted(stretch, wordOf(page.numbered, run.first + offset, run.time)));
      }
    }
    stretch.words += words.size() - before;
  }

  private static long wordOf(boolean numbered, long id, Object time) {
    return numbered ? id : id + HashCommon.murmurHash3(Times.hash(time));
  }

  private static long salted(Stretch stretch, long word) {
    return HashCommon.murmurHash3(HashCommon.murmurHash3(word) + stretch.salt);
  }

  private Stretch begin(long key, PageLink start) {
    if (stretches.size() == MOST_KEYS) {
      abandon(stretches.firstLongKey());
    }
    if (abandonedWords > SPARE_WORDS + words.size() / 2) {
      clear();
    }
    Stretch stretch = new Stretch(HashCommon.murmurHash3(++salts), start);
    stretches.put(key, stretch);
    return stretch;
  }

  private void abandon(long key) {
    abandonedWords += stretches.remove(key).words;
  }

  /**
   * A delete has ended the key's pages at this link, and released the others. Their text ids may
   * stay in the set, since each has either moved to the row or has a time behind the fence.
   */
  void cutBack(long key, PageLink end, LongSet released) {
    Stretch stretch = stretches.get(key);
    if (stretch != null && released.contains(stretch.top.name)) {
      if (stretch.below.depth > end.depth || end.depth == 0 || end.numbered) {
        abandon(key);
      } else {
        stretch.top = end;
        reliesOnADelete = true;
      }
    }
  }

  /** A consuming segment has gone, and may have taken events back. */
  public void endSegment() {
    if (!wasUsed || reliesOnADelete || words.size() > MOST_WORDS_PAST_A_SEGMENT) {
      clear();
    }
    wasUsed = false;
  }

  /** Pages have gone, and what was read of them must go too, or replicas would differ. */
  public void clear() {
    words.clear();
    stretches.clear();
    stretches.trim();
    abandonedWords = 0;
    reliesOnADelete = false;
  }
}
