package org.apache.pinot.segment.local.upsert.kit.merge.settings;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.Names;

/** The names that {@code metadataManagerConfigs} may hold. */
public enum Setting {
  MERGE("merge."),
  SEQUENCE("sequence."),
  TRANSFORM("transform."),
  INPUT("input."),
  LATE_EVENTS("lateEvents"),
  STATE_COLUMN("stateColumn"),
  DELETES("deletes"),
  RETRACT_IF("retractIf"),
  EVENT_ID("eventId.column"),
  SEEN_COLUMN("eventId.seenColumn"),
  KEEP("eventId.keep"),
  MERGE_IF("mergeIf"),
  UNAVAILABLE_VALUE("unavailableValue"),
  CLEAR_LIST("clearListColumn"),
  MAX_ARRAY_LENGTH("maxArrayLength"),
  LAYOUT("index.layout"),
  MAX_MEMORY("index.maxMemory"),
  SPILL_DIR("index.spillDir"),
  FUTURE_LIMIT("ttl.futureLimit");

  /** The whole key, or its beginning when it ends in a dot. */
  public final String key;

  Setting(String key) {
    this.key = key;
  }

  public static Optional<Setting> of(String typed) {
    String whole = Names.fold(typed);
    String prefix = whole.substring(0, whole.indexOf('.') + 1);
    return Arrays.stream(values())
        .filter(setting -> Names.fold(setting.key).equals(setting.isPrefix() ? prefix : whole))
        .findFirst();
  }

  /** Whether the name is about keeping keys and not about merging, be it a setting or not. */
  public static boolean isOfKeys(String typed) {
    return StringUtils.startsWithAny(Names.fold(typed), "index.", "ttl.");
  }

  /** The remedy for a key that is no setting. */
  static String suggest(String typed) {
    String rest = typed.substring(typed.indexOf('.') + 1);
    List<String> whole = new ArrayList<>();
    List<String> prefixes = new ArrayList<>();
    for (Setting setting : values()) {
      (setting.isPrefix() ? prefixes : whole).add(setting.key);
    }
    List<String> listed = new ArrayList<>(whole);
    prefixes.forEach(prefix -> listed.add(prefix + "<column>"));
    // The prefix is judged alone, or a long column name would make every prefix seem close.
    Names.nearest(typed.substring(0, typed.indexOf('.') + 1), prefixes)
        .ifPresent(prefix -> whole.add(prefix + rest));
    return Names.suggest(typed, whole, "Remove it, or use one of " + String.join(", ", listed));
  }

  boolean isAboutMerging() {
    return !isOfKeys(key);
  }

  boolean isPrefix() {
    return key.endsWith(".");
  }
}
