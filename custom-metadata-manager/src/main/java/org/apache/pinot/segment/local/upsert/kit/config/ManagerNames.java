package org.apache.pinot.segment.local.upsert.kit.config;

import org.apache.pinot.segment.local.upsert.kit.merge.SettingProblem;

/** The classes that a table's config names. */
public final class ManagerNames {
  private static final String PACKAGE = "org.apache.pinot.segment.local.upsert.kit";

  public static final String UPSERT = PACKAGE + ".OffHeapTableUpsertMetadataManager";
  public static final String DEDUP = PACKAGE + ".dedup.OffHeapTableDedupMetadataManager";

  private ManagerNames() {}

  /** For a config section that names the manager of the other kind of table. */
  public static SettingProblem ofOtherKind(String section, String rightClass) {
    return new SettingProblem(
        section + ".metadataManagerClass",
        "it names the kit's manager for "
            + (rightClass.equals(DEDUP) ? "upsert" : "dedup")
            + " tables",
        "Set it to " + rightClass);
  }
}
