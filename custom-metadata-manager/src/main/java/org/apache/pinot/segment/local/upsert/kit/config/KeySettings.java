package org.apache.pinot.segment.local.upsert.kit.config;

import com.google.common.primitives.Ints;
import java.io.File;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.expiry.FutureLimit;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyHash;
import org.apache.pinot.segment.local.upsert.kit.index.CompactKeyIndex;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonForm;
import org.apache.pinot.segment.local.upsert.kit.memory.MemoryBudget;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Settings;
import org.apache.pinot.segment.local.upsert.kit.partition.IndexImages;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;
import org.apache.pinot.segment.local.upsert.kit.segment.ReadLimits;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.MoveListener;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;

/** How a table of either kind keeps its keys: the {@code index.} and {@code ttl.} settings. */
public final class KeySettings {
  private static final String SERVER_PREFIX = "pinot.server.instance.upsert.";
  private static final String SERVER_INDEX_LIMIT = "kit.index.maxMemory";
  private static final String SERVER_READER_LIMIT = "kit.readers.maxMemory";
  private static final long DEFAULT_READER_LIMIT = 64L << 20;
  private static final String SERVER_CACHE_LIMIT = "kit.valueCache.maxMemory";
  private static final long DEFAULT_CACHE_LIMIT = 256L << 20;
  private static final String SERVER_FINGERPRINT_BITS = "kit.index.fingerprintBits";
  private static final String SERVER_SEED = "kit.index.seed";
  private static final String DEFAULT_SPILL_DIR = "upsert-kit-spill";

  public final IndexedColumns columns;
  public final IndexLayout layout;

  public final FutureLimit futureLimit;

  public final ReadLimits readLimits;
  private final Settings settings;
  private final long serverIndexLimit;

  /**
   * Notes its mistakes in the problems.
   *
   * @param holdsComparisons false if no event needs the comparison value of a key
   * @param server the server's settings under {@code pinot.server.instance.upsert}
   */
  public KeySettings(
      Settings settings,
      IndexedColumns columns,
      boolean holdsComparisons,
      boolean hasCounter,
      FutureLimit futureLimit,
      PinotConfiguration server,
      Problems problems) {
    this.settings = settings;
    this.columns = columns;
    this.futureLimit = futureLimit;
    serverIndexLimit = size(server, SERVER_INDEX_LIMIT, problems).orElse(MemoryBudget.UNLIMITED);
    readLimits =
        new ReadLimits(
            size(server, SERVER_READER_LIMIT, problems).orElse(DEFAULT_READER_LIMIT),
            size(server, SERVER_CACHE_LIMIT, problems).orElse(DEFAULT_CACHE_LIMIT));
    int bits = server.getProperty(SERVER_FINGERPRINT_BITS, CompactKeyIndex.FINGERPRINT_BITS);
    layout =
        new IndexLayout(
            columns,
            holdsComparisons ? columns.comparisons().form() : ComparisonForm.NONE,
            hasCounter,
            settings.compactIndex,
            Ints.constrainToRange(bits, 1, CompactKeyIndex.FINGERPRINT_BITS));
  }

  /** The server's settings, with the seed of the table's images if it has any. */
  public static PinotConfiguration withSeedOfImages(PinotConfiguration server, File tableDataDir) {
    PinotConfiguration seeded = server.clone();
    IndexImages.seedIn(tableDataDir).ifPresent(seed -> seeded.setProperty(SERVER_SEED, seed));
    return seeded;
  }

  /** Takes what else of the table decides which rows are valid. */
  public IndexImages imagesIn(File tableDataDir, Schema schema, List<?> deciding) {
    Stream<String> named =
        Stream.of(
                columns.key().stream(),
                columns.comparison().stream(),
                Stream.ofNullable(columns.delete()))
            .flatMap(names -> names);
    List<?> fit =
        List.of(
            KitVersion.get(),
            PinotRelease.running(),
            layout.identity(),
            columns.hashFunction(),
            columns.key(),
            columns.comparison(),
            named
                .map(name -> schema.getFieldSpecFor(name).toJsonObject())
                .collect(Collectors.toList()),
            deciding);
    return new IndexImages(tableDataDir, columns.keyHash().seed(), fit.toString());
  }

  /** A new seed for each index that is built, so that no set of keys collides everywhere. */
  public static KeyHash newKeyHash(PinotConfiguration server) {
    return new KeyHash(server.getProperty(SERVER_SEED, ThreadLocalRandom.current().nextLong()));
  }

  private static OptionalLong size(PinotConfiguration server, String key, Problems problems) {
    return Settings.size(SERVER_PREFIX + key, server.getProperty(key), problems);
  }

  long maxIndexBytes() {
    return settings.maxIndexBytes.orElse(MemoryBudget.UNLIMITED);
  }

  public KeyStore newStore(MemoryBudget budget, MoveListener listener) {
    return new KeyStore(columns, layout, budget, readLimits, listener);
  }

  public MemoryBudget newBudget(File tableDataDir) {
    return new MemoryBudget(
        maxIndexBytes(),
        serverIndexLimit,
        settings.spillDir.orElseGet(() -> tableDataDir.toPath().resolve(DEFAULT_SPILL_DIR)));
  }
}
