package org.apache.pinot.segment.local.upsert.kit.cli.replay;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.BatchResult;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Job;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentFiles;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentHome;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentRef;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.repair.Change;
import org.apache.pinot.segment.local.upsert.kit.cli.repair.Repair;
import org.apache.pinot.segment.local.upsert.kit.cli.repair.Statement;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.spi.index.metadata.SegmentMetadataImpl;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;

/** Runs a statement on a replay's table, as {@code sql} does on a cluster's. */
final class LocalRepair implements SegmentHome, AutoCloseable {
  private final EmbeddedTable table;
  private final Path directory;
  private final Workshop workshop;
  private final Repair repair;

  /** Before the events, so that a typo shows before a long run. */
  LocalRepair(String text, Replay replay, Path directory, Workshop workshop) {
    Statement statement = new Statement(text);
    String name = TableNameBuilder.extractRawTableName(replay.definition.config().getTableName());
    if (!TableNameBuilder.extractRawTableName(statement.table()).equalsIgnoreCase(name)) {
      throw new Mistake("the statement must name " + name + ", the only table here");
    }
    this.directory = directory;
    this.workshop = workshop;
    table = replay.table;
    Change change = statement.bind(replay.definition);
    repair = new Repair(new RowForm(replay.definition), change, null, this, workshop);
  }

  void run() {
    table.commit();
    Set<String> finished = Set.copyOf(table.finishedSegments());
    List<SegmentRef> segments =
        table.segments().stream()
            .filter(each -> finished.contains(each.getSegmentName()))
            .map(each -> (SegmentMetadataImpl) each.getSegmentMetadata())
            .map(
                each ->
                    new SegmentRef(
                        each.getName(), 0, each.getZkCreationTime(), Long.parseLong(each.getCrc())))
            .toList();
    repair.read(segments);
    BatchResult result = repair.run(Job.of(Repair.VERB, Job.idOf(finished.size())));
    repair.rewrites.applyTo(this);
    long stamp = segments.stream().mapToLong(SegmentRef::creationTime).max().orElse(0) + 1;
    result.segments().forEach(segment -> table.upload(segment.files(), stamp));
    workshop.terminal.note(repair.describe(result));
  }

  @Override
  public Path fetch(SegmentRef segment, Path into) {
    return SegmentFiles.copy(directory.resolve(segment.name()), into);
  }

  @Override
  public void replace(SegmentRef old, Path built) {
    table.upload(built, old.creationTime());
  }

  /** Each was loaded as it came. */
  @Override
  public void awaitReplaced(List<String> names) {}

  @Override
  public void close() {
    repair.close();
  }
}
