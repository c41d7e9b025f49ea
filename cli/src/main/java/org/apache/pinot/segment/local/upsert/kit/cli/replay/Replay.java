package org.apache.pinot.segment.local.upsert.kit.cli.replay;

import com.google.common.hash.Hashing;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.pinot.segment.local.upsert.kit.OffHeapTableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputEvent;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ScratchDirectory;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.dedup.OffHeapTableDedupMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.embedded.EmbeddedTable;
import org.apache.pinot.segment.local.upsert.kit.embedded.EventPreview;
import org.apache.pinot.segment.local.upsert.kit.embedded.IngestResult;
import org.apache.pinot.segment.local.upsert.kit.embedded.TableOptions;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.metrics.EventListener;
import org.apache.pinot.segment.local.upsert.kit.metrics.TableStats;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.config.table.ingestion.IngestionConfig;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.jspecify.annotations.Nullable;

/** One table being fed events, and the tally of what became of them. */
final class Replay implements AutoCloseable, EventListener {
  /** An OFFLINE table consumes nothing, so its events are uploaded in segments of this many. */
  private static final int ROWS_PER_UPLOAD = 100_000;

  final TableDefinition definition;
  final EmbeddedTable table;
  private final @Nullable EventPreview offlineFilter;
  private final List<Map<String, Object>> notUploaded = new ArrayList<>();
  private final Map<MergeOutcome, Long> outcomes = new EnumMap<>(MergeOutcome.class);
  private MergeOutcome lastOutcome = MergeOutcome.APPLIED;
  private boolean lastWasInexact;
  private final boolean countsOutcomes;
  private boolean lastWasStored;
  private long pastFutureLimit;
  private long inexact;
  private long refused;
  private long nanos;

  Replay(TableDefinition definition, Path directory, long startTimeMs, boolean restarts) {
    this.definition = definition;
    countsOutcomes = definition.isPartial() || definition.isDedup();
    TableConfig config = definition.config();
    boolean offline = config.getTableType() == TableType.OFFLINE;
    TableOptions options =
        new TableOptions(new PinotConfiguration(), hasStream(config), restarts, startTimeMs);
    try {
      offlineFilter = offline ? new EventPreview(config, definition.schema()) : null;
      table = EmbeddedTable.open(config, definition.schema(), directory, options);
    } catch (UncheckedIOException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new Mistake("the table does not start: " + Text.reason(e), e);
    }
    listen();
  }

  private void listen() {
    if (manager() instanceof OffHeapTableUpsertMetadataManager kit) {
      kit.addListener(this);
    } else if (manager() instanceof OffHeapTableDedupMetadataManager kit) {
      kit.addListener(this);
    }
  }

  private Object manager() {
    return definition.isDedup() ? table.dedupManager().orElseThrow() : table.tableManager();
  }

  @Override
  public void onPastFutureLimit() {
    pastFutureLimit++;
  }

  @Override
  public void onOutcome(MergeOutcome outcome) {
    if (outcome != MergeOutcome.APPLIED) {
      lastOutcome = outcome;
    }
    if (countsOutcomes) {
      outcomes.merge(outcome, 1L, Long::sum);
    }
  }

  @Override
  public void onDependenceOnOrder() {
    lastWasInexact = true;
    inexact++;
  }

  @Override
  public void onRefusal(GenericRow event, EventRefusedException refusal) {
    // The table's answer names refusals, Pinot's own as well.
  }

  private static boolean hasStream(TableConfig config) {
    IngestionConfig ingestion = config.getIngestionConfig();
    return config.getIndexingConfig().getStreamConfigs() != null
        || (ingestion != null && ingestion.getStreamIngestionConfig() != null);
  }

  /** Returns why the event was refused, or null if it was not. */
  @Nullable String ingest(InputEvent event) {
    lastOutcome = MergeOutcome.APPLIED;
    lastWasInexact = false;
    String refusal = event.unreadable();
    if (refusal == null) {
      long start = System.nanoTime();
      IngestResult result =
          offlineFilter == null
              ? table.ingest(event.fields())
              : batch(event.fields(), offlineFilter);
      nanos += System.nanoTime() - start;
      if (ExceptionUtils.getThrowableList(result.refusal()).stream()
          .anyMatch(ScratchDirectory::meansNoRoom)) {
        throw new IllegalStateException(result.reason(), result.refusal());
      }
      refusal = result.refused() ? result.reason() : null;
      lastWasStored = result.rowsWritten() > 0;
    }
    refused += refusal == null ? 0 : 1;
    return refusal;
  }

  private IngestResult batch(Map<String, Object> event, EventPreview filter) {
    int rows;
    try {
      rows = filter.rowsOf(event).size();
    } catch (RuntimeException e) {
      return new IngestResult(0, e);
    }
    notUploaded.add(event);
    if (notUploaded.size() == ROWS_PER_UPLOAD) {
      upload();
    }
    return new IngestResult(rows, null);
  }

  /** Makes every event so far visible. */
  void flush() {
    long start = System.nanoTime();
    upload();
    nanos += System.nanoTime() - start;
  }

  private void upload() {
    if (!notUploaded.isEmpty()) {
      int number = table.finishedSegments().size();
      table.upload(table.uploadedName("part" + number), notUploaded, table.creationTimeMs(number));
      notUploaded.clear();
    }
  }

  /** Restarts the table, and says whether it shows the same rows afterwards. */
  boolean survivesRestart() {
    flush();
    long before = checksum();
    table.restart();
    // Only now, since the restart has consumed the uncommitted events a second time.
    listen();
    return checksum() == before;
  }

  private long checksum() {
    AtomicLong sum = new AtomicLong();
    table.forEachRow(
        row ->
            sum.addAndGet(Hashing.murmur3_128().hashUnencodedChars(JsonText.write(row)).asLong()));
    return sum.get();
  }

  /** Empty on Pinot's own manager. */
  Optional<TableStats> stats() {
    if (manager() instanceof OffHeapTableDedupMetadataManager kit) {
      return Optional.of(kit.stats());
    }
    return manager() instanceof OffHeapTableUpsertMetadataManager kit
        ? Optional.of(kit.stats())
        : Optional.empty();
  }

  /** How many events have had each outcome. Pinot's own manager counts none. */
  Map<MergeOutcome, Long> outcomes() {
    return Collections.unmodifiableMap(outcomes);
  }

  /**
   * What became of the last event, unless all its rows were applied or the manager does not say.
   */
  Optional<MergeOutcome> unusualOutcome() {
    return Optional.of(lastOutcome).filter(outcome -> outcome != MergeOutcome.APPLIED);
  }

  /** Whether the last event came late to a rule that depends on the order of events. */
  boolean lastWasInexact() {
    return lastWasInexact;
  }

  boolean lastWasStored() {
    return lastWasStored;
  }

  long pastFutureLimit() {
    return pastFutureLimit;
  }

  long inexact() {
    return inexact;
  }

  long refused() {
    return refused;
  }

  /** The time spent ingesting and committing. */
  Duration time() {
    return Duration.ofNanos(nanos);
  }

  @Override
  public void close() {
    table.close();
  }
}
