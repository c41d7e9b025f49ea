package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.segment.index.loader.IndexLoadingConfig;
import org.apache.pinot.segment.local.upsert.kit.config.ManagerNames;
import org.apache.pinot.segment.local.upsert.kit.merge.InvalidSettingsException;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts a table's manager, by its last good config if the present one has mistakes, and again for
 * as long as that fails. A failure is kept until a segment asks, since only a segment's error
 * reaches the controller's debug API.
 */
public final class TableStart {
  public static final String UPSERT_FACTORY = "TableUpsertMetadataManagerFactory";
  public static final String DEDUP_FACTORY = "TableDedupMetadataManagerFactory";

  private static final Logger LOGGER = LoggerFactory.getLogger(TableStart.class);

  private volatile @Nullable Throwable failure;
  private @Nullable Runnable again;
  private String table = "";

  /**
   * Takes why this Pinot cannot run the kit, if it cannot. That is known before {@link #begin},
   * since another release may never call the manager's {@code init}.
   */
  public TableStart(@Nullable Throwable refusal) {
    failure = refusal;
  }

  /** Pinot's factory for the other kind of table would only report a ClassCastException. */
  public static void refuseFactory(String factory, String section, String rightClass) {
    boolean calledByIt =
        StackWalker.getInstance()
            .walk(frames -> frames.anyMatch(frame -> frame.getClassName().endsWith(factory)));
    if (calledByIt) {
      throw new InvalidSettingsException(List.of(ManagerNames.ofOtherKind(section, rightClass)));
    }
  }

  public synchronized void begin(
      TableDataManager server,
      TableConfig config,
      Schema schema,
      BiConsumer<TableConfig, Schema> start) {
    table = config.getTableName();
    if (failure != null) {
      LOGGER.error("Table {} cannot start", table, failure);
      return;
    }
    TableRecords records = new TableRecords(server);
    attempt(() -> startOrFallBack(records, config, schema, start));
    again =
        () -> {
          IndexLoadingConfig current = server.fetchIndexLoadingConfig();
          attempt(
              () ->
                  startOrFallBack(
                      records,
                      Objects.requireNonNull(current.getTableConfig()),
                      Objects.requireNonNull(current.getSchema()),
                      start));
        };
  }

  private void startOrFallBack(
      TableRecords records,
      TableConfig config,
      Schema schema,
      BiConsumer<TableConfig, Schema> start) {
    try {
      start.accept(config, schema);
    } catch (InvalidSettingsException mistakes) {
      for (TableConfig good : records.lastGoodVersionsOf(config)) {
        try {
          start.accept(good, schema);
          LOGGER.error("Table {} has started with its last good config", table, mistakes);
          return;
        } catch (InvalidSettingsException alsoWrong) {
          mistakes.addSuppressed(alsoWrong);
        }
      }
      throw mistakes;
    }
    try {
      records.noteGood(config);
    } catch (RuntimeException e) {
      LOGGER.warn("The config of table {} cannot be noted as good", table, e);
    }
  }

  boolean hasFailed() {
    return failure != null;
  }

  /** Does nothing once the table has started. */
  public synchronized void retry() {
    if (failure != null && again != null) {
      again.run();
    }
  }

  private void attempt(Runnable start) {
    try {
      start.run();
      failure = null;
    } catch (RuntimeException | LinkageError e) {
      if (failure == null || !failure.toString().equals(e.toString())) {
        LOGGER.error("Table {} cannot start. {}", table, advice(), e);
      }
      failure = e;
    }
  }

  private String advice() {
    return "Correct the table's config, and then reset its segments with POST /segments/"
        + table
        + "/reset. No restart is needed.";
  }

  /** Gives a part that the start has made, or throws why there is none. */
  public synchronized <T> T require(Supplier<@Nullable T> part) {
    T made = part.get();
    if (failure instanceof InvalidSettingsException) {
      throw new InvalidSettingsException(((InvalidSettingsException) failure).problems(), advice());
    } else if (failure != null || made == null) {
      throw new IllegalStateException(
          "Pinot Upsert Kit cannot run this table: " + failure, failure);
    }
    return made;
  }
}
