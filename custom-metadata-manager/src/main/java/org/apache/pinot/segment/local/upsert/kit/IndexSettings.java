package org.apache.pinot.segment.local.upsert.kit;

import java.io.File;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.merge.Names;
import org.apache.pinot.segment.local.upsert.kit.merge.SettingProblem;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.utils.DataSizeUtils;
import org.jspecify.annotations.Nullable;

/** The {@code index.} settings of a table, and the server's cap for all tables. */
final class IndexSettings {
  private static final String PREFIX = "index.";
  private static final String MAX_MEMORY = "index.maxMemory";
  private static final String SPILL_DIR = "index.spillDir";
  private static final String SERVER_MAX_MEMORY = "kit.index.maxMemory";
  private static final String DEFAULT_SPILL_DIR = "upsert-kit-spill";

  private final long serverLimit;
  private long tableLimit = MemoryBudget.UNLIMITED;
  private @Nullable Path spillDir;

  IndexSettings(UpsertConfig config, PinotConfiguration server, List<SettingProblem> problems) {
    String serverCap = server.getProperty(SERVER_MAX_MEMORY);
    serverLimit =
        serverCap == null
            ? MemoryBudget.UNLIMITED
            : parseSize("pinot.server.instance.upsert." + SERVER_MAX_MEMORY, serverCap, problems);
    Set<String> seen = new HashSet<>();
    Objects.requireNonNullElse(config.getMetadataManagerConfigs(), Map.<String, String>of())
        .forEach(
            (key, value) -> {
              String name = key.strip().toLowerCase(Locale.ROOT);
              if (name.startsWith(PREFIX) && !seen.add(name)) {
                problems.add(
                    new SettingProblem(key, "it is given in two spellings", "Keep only one"));
              } else if (name.startsWith(PREFIX)) {
                read(key.strip(), Objects.toString(value, "").strip(), problems);
              }
            });
  }

  private void read(String setting, String value, List<SettingProblem> problems) {
    if (setting.equalsIgnoreCase(MAX_MEMORY)) {
      tableLimit = parseSize(setting, value, problems);
    } else if (!setting.equalsIgnoreCase(SPILL_DIR)) {
      problems.add(
          new SettingProblem(
              setting,
              "there is no such setting",
              Names.nearest(setting, List.of(MAX_MEMORY, SPILL_DIR))
                  .map(name -> "Use '" + name + "'")
                  .orElse("Use " + MAX_MEMORY + " or " + SPILL_DIR)));
    } else if (value.indexOf('\0') < 0 && Path.of(value).isAbsolute()) {
      spillDir = Path.of(value);
    } else {
      problems.add(
          new SettingProblem(
              setting, "'" + value + "' is no absolute path", "Name a directory on a local disk"));
    }
  }

  private static long parseSize(String setting, String value, List<SettingProblem> problems) {
    try {
      return DataSizeUtils.toBytes(value.strip().replaceFirst("(?i)\\s*([KMGTP])i?", "$1"));
    } catch (IllegalArgumentException e) {
      problems.add(
          new SettingProblem(setting, "'" + value + "' is no size", "Write it like 512MB or 8GB"));
      return MemoryBudget.UNLIMITED;
    }
  }

  MemoryBudget newBudget(File tableDataDir) {
    return new MemoryBudget(
        tableLimit,
        serverLimit,
        spillDir != null ? spillDir : tableDataDir.toPath().resolve(DEFAULT_SPILL_DIR));
  }
}
