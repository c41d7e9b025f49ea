package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.collect.Lists;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntLinkedOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntMaps;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.pinot.segment.local.upsert.kit.merge.state.RowState;
import org.apache.pinot.segment.local.upsert.kit.merge.state.StateHead;
import org.jspecify.annotations.Nullable;

/** The stored rows of one key in one partition. They can be read until the next word's turn. */
public final class StoredKey {
  /** One of them. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  public record Row(Entry entry, StoredRows.Copy copy, @Nullable Object[] values) {
    public int docId() {
      return (int) entry.place();
    }

    public boolean isPicked() {
      return copy.picked.contains(docId());
    }

    public boolean is(@Nullable Row other) {
      return other != null && copy == other.copy && docId() == other.docId();
    }
  }

  public final byte[] key;

  /** Where the rows are, which need not be where they go. */
  public final int partition;

  private final RowForm form;
  private final EntryLog log;
  private final List<StoredRows.Copy> copies;
  private final IntArrayList numbers = new IntArrayList(2);

  /** The latest of its segments'. */
  long endTimeMs;

  StoredKey(byte[] key, int partition, RowForm form, EntryLog log, List<StoredRows.Copy> copies) {
    this.key = key;
    this.partition = partition;
    this.form = form;
    this.log = log;
    this.copies = copies;
  }

  void add(Entry entry) {
    numbers.add(log.add(entry));
    endTimeMs = Math.max(endTimeMs, copies.get(entry.source()).endTimeMs);
  }

  public Iterable<Row> all() {
    return Lists.transform(
        numbers,
        number -> {
          Entry entry = log.get(number);
          return new Row(entry, copies.get(entry.source()), form.decode(entry));
        });
  }

  /** The one that a server's index points to. */
  public Row holder() {
    return Objects.requireNonNull(holderAmong(any -> true));
  }

  /** The one that would hold the key if the table had only these segments. */
  public @Nullable Row holderAmong(Predicate<SegmentRef> segments) {
    Row best = null;
    for (Row row : all()) {
      if (segments.test(row.copy.segment) && (best == null || outranks(row, best))) {
        best = row;
      }
    }
    return best;
  }

  private boolean outranks(Row row, Row rival) {
    int order = form.compare(row.values, rival.values);
    if (order == 0 && (form.pageNameOf(row.values) != 0 || form.pageNameOf(rival.values) != 0)) {
      order =
          StateHead.of(form.stateOf(row.values))
              .compareAge(StateHead.of(form.stateOf(rival.values)));
    }
    if (order != 0) {
      return order > 0;
    }
    return row.copy == rival.copy
        ? row.docId() > rival.docId()
        : row.copy.segment.winsTieWith(rival.copy.segment);
  }

  @Nullable Object[] valuesAt(int number) {
    return form.decode(log.get(number));
  }

  /** By name, the numbers of its pages in the log. */
  Long2IntMap pageNumbers() {
    Long2IntMap pages = new Long2IntOpenHashMap();
    numbers.forEach((int number) -> pages.put(form.pageNameOf(valuesAt(number)), number));
    pages.remove(0);
    return pages;
  }

  /** The pages that the holder's history leads to, oldest first. No other is of any use. */
  public List<@Nullable Object[]> pagesOf(Row holder) {
    return Lists.transform(Lists.reverse(List.copyOf(historyOf(holder).values())), this::valuesAt);
  }

  /** The same by name, newest first. */
  public Long2IntMap historyOf(Row holder) {
    Long2IntMap history = new Long2IntLinkedOpenHashMap();
    Long2IntMap pages =
        form.stateOf(holder.values) == null || numbers.size() == 1
            ? Long2IntMaps.EMPTY_MAP
            : pageNumbers();
    for (@Nullable Object[] row = holder.values; !pages.isEmpty(); ) {
      long before = form.readState(row).map(RowState::lastPage).orElse(0L);
      if (!pages.containsKey(before) || history.containsKey(before)) {
        break;
      }
      history.put(before, pages.get(before));
      row = valuesAt(pages.get(before));
    }
    return history;
  }
}
