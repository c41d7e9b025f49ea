package org.apache.pinot.segment.local.upsert.kit.merge.settings;

import static org.apache.pinot.segment.local.upsert.kit.merge.settings.Need.KIT_MANAGER;
import static org.apache.pinot.segment.local.upsert.kit.merge.settings.Need.KIT_RULES;
import static org.apache.pinot.segment.local.upsert.kit.merge.settings.Need.ONE_CLOCK;
import static org.apache.pinot.segment.local.upsert.kit.merge.settings.Need.STATE;
import static org.apache.pinot.segment.local.upsert.kit.merge.settings.Need.STORED_ROW;

import com.google.common.collect.ImmutableSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.Names;

/** The names that {@code metadataManagerConfigs} may hold, and what each needs. */
public enum Setting {
  MERGE("merge.", KIT_RULES),
  SEQUENCE("sequence.", KIT_RULES),
  TRANSFORM("transform.", KIT_MANAGER),
  INPUT("input.", KIT_MANAGER, KIT_RULES),
  LATE_EVENTS("lateEvents", KIT_MANAGER, KIT_RULES, STORED_ROW),
  STATE_COLUMN("stateColumn", KIT_MANAGER, STORED_ROW),
  DELETES("deletes", KIT_MANAGER, STORED_ROW, STATE, ONE_CLOCK),
  RETRACT_IF("retractIf", KIT_MANAGER, KIT_RULES),
  EVENT_ID("eventId.column", KIT_MANAGER, STORED_ROW),
  KEEP("eventId.keep", KIT_MANAGER),
  MAX_TIME_AHEAD("maxTimeAhead", KIT_MANAGER, STATE),
  MERGE_IF("mergeIf", KIT_MANAGER, STORED_ROW),
  UNAVAILABLE_VALUE("unavailableValue", KIT_MANAGER, KIT_RULES),
  CLEAR_LIST("clearListColumn", KIT_MANAGER, KIT_RULES),
  MAX_ARRAY_LENGTH("maxArrayLength"),
  LAYOUT("index.layout", KIT_MANAGER),
  MAX_MEMORY("index.maxMemory", KIT_MANAGER),
  SPILL_DIR("index.spillDir", KIT_MANAGER),
  FUTURE_LIMIT("ttl.futureLimit", KIT_MANAGER);

  /** The whole key, or its beginning when it ends in a dot. */
  public final String key;

  private final ImmutableSet<Need> needs;

  Setting(String key, Need... needs) {
    this.key = key;
    this.needs = ImmutableSet.copyOf(needs);
  }

  public boolean needs(Need need) {
    return needs.contains(need);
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
    if (Names.fold(typed).equals(Names.fold("eventId.seenColumn"))) {
      return "Remove it, and name a new raw BYTES column in stateColumn; see 0.3.0 in CHANGELOG.md";
    }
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
