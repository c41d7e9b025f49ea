package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Puts one key's events from several files into one stream. Each file keeps its own order, and
 * between files the older event goes first, so the order of the files makes no difference.
 */
final class FileMerge implements AutoCloseable {
  private final RowForm form;
  private final EntryLog log;
  private final boolean dropsCopies;

  /**
   * A copy is an event that another file has too, and that a table without ids would count again.
   */
  FileMerge(RowForm form, Workshop workshop, boolean dropsCopies) {
    this.form = form;
    this.dropsCopies = dropsCopies;
    log = new EntryLog(workshop.directory);
  }

  private final class Head {
    final int end;
    final int number;
    final Entry entry;
    final @Nullable Object[] values;

    Head(int number, int end) {
      this.number = number;
      this.end = end;
      entry = log.get(number);
      values = form.decode(entry);
    }
  }

  /** Gives the number of copies. */
  long run(Iterator<Entry> events, BiConsumer<Entry, @Nullable Object[]> sink) {
    log.close();
    Queue<Head> heads =
        new PriorityQueue<>(
            (one, other) -> {
              int order = form.compare(one.values, other.values);
              return order != 0 ? order : Integer.compare(one.number, other.number);
            });
    int first = 0;
    int source = -1;
    while (events.hasNext()) {
      Entry event = events.next();
      if (event.source() != source && log.size() > first) {
        heads.add(new Head(first, log.size()));
        first = log.size();
      }
      source = event.source();
      log.add(event);
    }
    if (log.size() > first) {
      heads.add(new Head(first, log.size()));
    }
    boolean mayHaveCopies = dropsCopies && heads.size() > 1;
    Map<HashCode, Multiset<Integer>> seen = new HashMap<>();
    long copies = 0;
    while (!heads.isEmpty()) {
      Head head = heads.remove();
      if (mayHaveCopies && isCopy(head.entry, seen)) {
        copies++;
      } else {
        sink.accept(head.entry, head.values);
      }
      if (head.number + 1 < head.end) {
        heads.add(new Head(head.number + 1, head.end));
      }
    }
    return copies;
  }

  /** Equal events count as often as the file that has most of them. */
  private static boolean isCopy(Entry event, Map<HashCode, Multiset<Integer>> seen) {
    Multiset<Integer> byFile =
        seen.computeIfAbsent(
            Hashing.murmur3_128().hashBytes(event.values()), unused -> HashMultiset.create(1));
    int before = byFile.add(event.source(), 1);
    return byFile.entrySet().stream()
        .anyMatch(
            file -> !Objects.equals(file.getElement(), event.source()) && file.getCount() > before);
  }

  @Override
  public void close() {
    log.close();
  }
}
