package org.apache.pinot.segment.local.upsert.kit.cli.live;

import com.google.common.base.Splitter;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BuiltSegment;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Job;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentRef;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;

/** Which jobs a table has had, and how far each unfinished one has got. It is part of the lease. */
public final class JobBook {
  private static final String FINISHED = "finished.";
  private static final String BEGUN = "begun.";
  private static final String WORDS = "words.";
  private static final int JOBS_KEPT = 500;

  private final Map<String, String> notes;
  private final String verb;
  final String work;

  /** The work's id is the same for the same input. */
  public JobBook(Map<String, String> notes, String verb, String work) {
    this.notes = notes;
    this.verb = verb;
    this.work = work;
  }

  /** For a dry run, which takes no lease. */
  public static JobBook read(RunningTable table, String verb, String work) {
    return new JobBook(new TableNode(table, Lease.NODE).read().fields(), verb, work);
  }

  /** Empty while a run of it is unfinished. */
  public Optional<String> finishedAt() {
    return notes.containsKey(BEGUN + work)
        ? Optional.empty()
        : Optional.ofNullable(notes.get(FINISHED + work));
  }

  public boolean hasBegun() {
    return notes.containsKey(BEGUN + work);
  }

  /** The unfinished run, or a new one. A segment can have come without its note. */
  public Job job(List<SegmentRef> segments) {
    String finished = notes.get(FINISHED + work);
    String id =
        notes.getOrDefault(BEGUN + work, finished == null ? work : Job.idOf(work, finished));
    RangeSet<Long> done = notedWords();
    segments.forEach(segment -> BuiltSegment.wordsOf(segment.name(), id).ifPresent(done::add));
    return new Job(verb, id, done);
  }

  private RangeSet<Long> notedWords() {
    RangeSet<Long> words = TreeRangeSet.create();
    Splitter.on(',')
        .omitEmptyStrings()
        .withKeyValueSeparator('-')
        .split(notes.getOrDefault(WORDS + work, ""))
        .forEach(
            (from, to) ->
                words.add(Range.closedOpen(Long.parseLong(from, 16), Long.parseLong(to, 16))));
    return words;
  }

  /** A minion task may merge the job's segments away, and their names with them. */
  void noteProgress(Job job, Optional<Range<Long>> more) {
    RangeSet<Long> words = notedWords();
    words.addAll(job.done());
    more.ifPresent(words::add);
    notes.put(BEGUN + work, job.id());
    notes.put(
        WORDS + work,
        words.asRanges().stream()
            .map(each -> "%x-%x".formatted(each.lowerEndpoint(), each.upperEndpoint()))
            .collect(Collectors.joining(",")));
  }

  void noteEnd() {
    notes.remove(BEGUN + work);
    notes.remove(WORDS + work);
    notes.put(FINISHED + work, Instant.now().truncatedTo(ChronoUnit.MILLIS).toString());
    notes.keySet().stream()
        .filter(name -> name.startsWith(FINISHED))
        .sorted(Comparator.comparing((String name) -> notes.getOrDefault(name, "")).reversed())
        .skip(JOBS_KEPT)
        .toList()
        .forEach(notes::remove);
  }
}
