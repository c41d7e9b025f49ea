package org.apache.pinot.segment.local.upsert.kit.release;

import java.util.Set;

/** What Pinot does from some release on. */
public enum Feature {
  /** {@code postPartialUpsertTransformConfigs}. */
  POST_MERGE_TRANSFORMS(PinotRelease.V1_6),
  /** The query option of that name. */
  SKIP_UPSERT_DELETE(PinotRelease.V1_6),
  /** UUID and OPEN_STRUCT, and multi-value BYTES and BIG_DECIMAL. */
  NEWER_TYPES(PinotRelease.V1_6),
  COMPACTS_BYTES_WITH_DICTIONARY(PinotRelease.V1_6),
  /** DataSketches runs on a Java after 21. */
  THETA_ON_NEW_JAVA(PinotRelease.V1_6),
  /** A local copy that the upsert manager fails to load is not downloaded again until a reset. */
  FAILS_WITHOUT_DOWNLOAD(PinotRelease.V1_6),
  /** {@code UpsertCompactionTask} keeps tombstones unless it is told otherwise. */
  COMPACTION_KEEPS_TOMBSTONES(PinotRelease.V1_6),
  /** A controller rejects the two compaction tasks beside {@code metadataTTL}. */
  NO_COMPACTION_TASKS_WITH_TTL(PinotRelease.V1_6),

  /** The JSON decoder keeps booleans, where it made text of them. */
  DECODES_BOOLEANS(PinotRelease.V1_6),
  /** An OFFLINE table needs a comparison or time column, and cannot be PARTIAL. */
  STRICT_OFFLINE_TABLES(PinotRelease.V1_6),
  /** A table may change its strategies. */
  CHANGEABLE_STRATEGIES(PinotRelease.V1_6),
  /** A table may change neither its delete column nor its number of partitions. */
  FIXED_DELETES_AND_PARTITIONS(PinotRelease.V1_6),
  /** A table config has {@link #NEWER_FIELDS}. */
  NEWER_CONFIG_FIELDS(PinotRelease.V1_6),
  /** A dedup table judges an event before that event's own time moves the watermark. */
  DEDUP_JUDGES_FIRST(PinotRelease.V1_6),

  /** A controller asks registered validators about each table config. */
  VALIDATORS(PinotRelease.V1_6);

  public static final Set<String> NEWER_FIELDS =
      Set.of("description", "tags", "isMaterializedView", "pageCacheWarmupConfig");

  final PinotRelease since;

  Feature(PinotRelease since) {
    this.since = since;
  }

  /** Whether the Pinot on the class path has it. */
  public boolean isPresent() {
    return PinotRelease.running().has(this);
  }
}
