package org.apache.pinot.segment.local.upsert.kit.config;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.expiry.FutureLimit;
import org.apache.pinot.segment.local.upsert.kit.merge.SettingProblem;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.NextSettings;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;
import org.apache.pinot.spi.config.table.DedupConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.jspecify.annotations.Nullable;

/** All that the kit takes from a dedup table's configuration, parsed and checked once. */
public final class DedupSettings {
  public final KeySettings keys;
  public final List<SettingProblem> warnings;

  /** In the time column's unit; 0 if keys never expire. */
  public final double ttl;

  /**
   * Parses a dedup table's configuration.
   *
   * @param server the server's settings under {@code pinot.server.instance.upsert}
   * @throws InvalidSettingsException with every problem found
   */
  public DedupSettings(TableConfig table, Schema schema, PinotConfiguration server) {
    DedupConfig dedup = Objects.requireNonNull(table.getDedupConfig(), "No dedupConfig");
    Problems problems = new Problems();
    Settings settings = new Settings(dedup.getMetadataManagerConfigs(), problems);
    Stream.concat(
            settings.mergeKeys().stream(),
            new NextSettings(dedup.getMetadataManagerConfigs()).keys().stream())
        .forEach(
            key ->
                problems.add(key, "a dedup table drops repeats and merges nothing", "Remove it"));
    SchemaChecks.checkHashFunction(dedup.getHashFunction(), problems);
    if (settings.compactIndex) {
      SchemaChecks.checkCompactIndex(table, schema, problems);
    }
    ttl = Math.max(0, dedup.getMetadataTTL());
    String timeColumn = timeColumnOf(table);
    FieldSpec time = timeColumn == null ? null : schema.getFieldSpecFor(timeColumn);
    if ((timeColumn != null || ttl > 0) && !isNumber(time)) {
      // Pinot reads it from every event, with or without a TTL.
      problems.add(
          "dedupTimeColumn",
          timeColumn == null
              ? "metadataTTL needs a time to count by"
              : "Pinot reads '" + timeColumn + "' as a number, and would refuse every event",
          "Name a single-value INT, LONG, FLOAT, DOUBLE or TIMESTAMP column");
    }
    if (!SchemaChecks.checkColumns(schema, List.of(), problems)) {
      problems.throwIfAny();
    }
    List<String> order = time != null && isNumber(time) ? List.of(time.getName()) : List.of();
    keys =
        new KeySettings(
            settings,
            new IndexedColumns(
                dedup.getHashFunction(), schema, order, null, KeySettings.newKeyHash(server)),
            /* holdsComparisons= */ ttl > 0,
            /* hasCounter= */ false,
            FutureLimit.of(settings, ttl > 0 ? time : null, problems),
            server,
            problems);
    problems.throwIfAny();
    warnings = problems.warnings();
  }

  public static @Nullable String timeColumnOf(TableConfig table) {
    String named = Objects.requireNonNull(table.getDedupConfig()).getDedupTimeColumn();
    return named != null ? named : table.getValidationConfig().getTimeColumnName();
  }

  private static boolean isNumber(@Nullable FieldSpec field) {
    return field != null
        && field.isSingleValueField()
        && field.getDataType().getStoredType().isNumeric();
  }

  public static List<SettingProblem> mistakesIn(
      TableConfig table, Schema schema, PinotConfiguration server) {
    Problems problems = new Problems();
    if (table.isDedupEnabled()) {
      problems.attempt("", () -> new DedupSettings(table, schema, server));
    }
    return problems.mistakes();
  }
}
