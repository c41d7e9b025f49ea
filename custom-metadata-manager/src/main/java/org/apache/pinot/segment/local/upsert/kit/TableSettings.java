package org.apache.pinot.segment.local.upsert.kit;

import com.google.common.primitives.Ints;
import java.io.File;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.apache.pinot.segment.local.upsert.kit.index.CompactKeyIndex;
import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.merge.InvalidSettingsException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.segment.local.upsert.kit.segment.ReadLimits;
import org.apache.pinot.segment.local.upsert.kit.segment.UpsertColumns;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.utils.CommonConstants.Server.Upsert;

/** All that the kit takes from a table's configuration, parsed and checked once. */
public final class TableSettings {
  private static final String SERVER_PREFIX = "pinot.server.instance.upsert.";
  private static final String SERVER_INDEX_LIMIT = "kit.index.maxMemory";
  private static final String SERVER_READER_LIMIT = "kit.readers.maxMemory";
  private static final long DEFAULT_READER_LIMIT = 64L << 20;
  private static final String SERVER_CACHE_LIMIT = "kit.valueCache.maxMemory";
  private static final long DEFAULT_CACHE_LIMIT = 256L << 20;
  private static final String SERVER_FINGERPRINT_BITS = "kit.index.fingerprintBits";
  private static final String DEFAULT_SPILL_DIR = "upsert-kit-spill";

  private final Settings settings;
  private final long serverIndexLimit;
  private final ReadLimits readLimits;
  private final MergePlan mergePlan;
  private final UpsertColumns columns;
  private final IndexLayout layout;

  private TableSettings(
      TableConfig table, Schema schema, PinotConfiguration server, PinotRelease release) {
    UpsertConfig upsert = Objects.requireNonNull(table.getUpsertConfig(), "No upsertConfig");
    List<String> comparisonColumns = Table.comparisonColumnsOf(table);
    Problems problems = new Problems();
    settings = new Settings(upsert.getMetadataManagerConfigs(), problems);
    serverIndexLimit = size(server, SERVER_INDEX_LIMIT, problems).orElse(MemoryBudget.UNLIMITED);
    readLimits =
        new ReadLimits(
            size(server, SERVER_READER_LIMIT, problems).orElse(DEFAULT_READER_LIMIT),
            size(server, SERVER_CACHE_LIMIT, problems).orElse(DEFAULT_CACHE_LIMIT));
    if (settings.compactIndex) {
      SchemaChecks.checkCompactIndex(table, upsert, schema, problems);
    }
    SchemaChecks.checkConfig(table, upsert, schema, release, problems);
    if (!SchemaChecks.checkColumns(schema, comparisonColumns, problems)) {
      problems.throwIfAny();
    }
    mergePlan =
        MergePlan.of(table, schema, allowsConsumptionDuringCommit(server), settings, problems);
    columns = new UpsertColumns(upsert, schema, comparisonColumns);
    int bits = server.getProperty(SERVER_FINGERPRINT_BITS, CompactKeyIndex.FINGERPRINT_BITS);
    layout =
        new IndexLayout(
            columns,
            upsert.isEnableDeletedKeysCompactionConsistency(),
            settings.compactIndex,
            Ints.constrainToRange(bits, 1, CompactKeyIndex.FINGERPRINT_BITS));
  }

  /**
   * Parses an upsert table's configuration.
   *
   * @param server the server's settings under {@code pinot.server.instance.upsert}
   * @throws InvalidSettingsException with every problem found
   */
  public static TableSettings of(TableConfig table, Schema schema, PinotConfiguration server) {
    return of(table, schema, server, PinotRelease.running());
  }

  /** The same, by the limits of a release that need not be the running one. */
  public static TableSettings of(
      TableConfig table, Schema schema, PinotConfiguration server, PinotRelease release) {
    return new TableSettings(table, schema, server, release);
  }

  private static OptionalLong size(PinotConfiguration server, String key, Problems problems) {
    return Settings.size(SERVER_PREFIX + key, server.getProperty(key), problems);
  }

  @SuppressWarnings("deprecation") // Servers still honour the setting.
  private static boolean allowsConsumptionDuringCommit(PinotConfiguration server) {
    return server.getProperty(Upsert.DEFAULT_ALLOW_PARTIAL_UPSERT_CONSUMPTION_DURING_COMMIT, false);
  }

  public MergePlan mergePlan() {
    return mergePlan;
  }

  public IndexLayout layout() {
    return layout;
  }

  UpsertColumns columns() {
    return columns;
  }

  public ReadLimits readLimits() {
    return readLimits;
  }

  long maxIndexBytes() {
    return settings.maxIndexBytes.orElse(MemoryBudget.UNLIMITED);
  }

  MemoryBudget newBudget(File tableDataDir) {
    return new MemoryBudget(
        maxIndexBytes(),
        serverIndexLimit,
        settings.spillDir.orElseGet(() -> tableDataDir.toPath().resolve(DEFAULT_SPILL_DIR)));
  }
}
