package org.apache.pinot.segment.local.upsert.kit.cli.backfill;

import java.nio.file.Files;
import java.util.List;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BuiltSegment;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Job;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;

/** The folder that a backfill without a cluster fills. Empty files mark how far it has got. */
public final class OutputFolder {
  public static final String UNFINISHED = "_UNFINISHED";
  static final String REFUSED = "refused.jsonl";
  private static final String FINISHED = "_SUCCESS-";

  private final Storage storage;
  private final String folder;
  private final Workshop workshop;

  OutputFolder(Storage storage, String folder, Workshop workshop) {
    this.storage = storage;
    this.folder = folder;
    this.workshop = workshop;
    List<String> names = storage.list(folder);
    if (!names.isEmpty()
        && !names.contains(UNFINISHED)
        && names.stream().noneMatch(name -> name.startsWith(FINISHED))) {
      throw new Mistake(folder + " is not empty; name a new folder");
    }
  }

  String pathOf(String name) {
    return folder + "/" + name;
  }

  /** Whether it holds this job's segments. It refuses to replace another's. */
  boolean has(Job job) {
    List<String> names = storage.list(folder);
    if (!names.contains(FINISHED + job.id())
        && names.stream().anyMatch(name -> name.startsWith(FINISHED))) {
      throw new Mistake(
          folder + " holds the segments of other events or another table; name a new folder");
    }
    return names.contains(FINISHED + job.id()) && !names.contains(UNFINISHED);
  }

  /** Takes away what an interrupted run has left. */
  void begin(Job job) {
    mark(UNFINISHED);
    storage.list(folder).stream()
        .filter(name -> name.startsWith(job.verb() + "__") || name.equals(REFUSED))
        .forEach(name -> storage.delete(pathOf(name)));
  }

  void finish(Job job, List<BuiltSegment> segments) {
    segments.forEach(segment -> storage.move(segment.place(), pathOf(segment.name())));
    mark(FINISHED + job.id());
    storage.delete(pathOf(UNFINISHED));
  }

  private void mark(String name) {
    storage.put(
        Failable.get(() -> Files.createFile(workshop.newDirectory().resolve(name))), pathOf(name));
  }
}
