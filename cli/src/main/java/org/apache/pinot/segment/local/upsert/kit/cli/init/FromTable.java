package org.apache.pinot.segment.local.upsert.kit.cli.init;

import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.jspecify.annotations.Nullable;

/** Drafts an existing table on the kit, so that its events give the rows that they gave. */
final class FromTable {
  private FromTable() {}

  static void write(TableDefinition old, @Nullable String eventId, Draft draft) {
    if (!old.runsOnKit() && !old.namesRuleMerger() && !old.kitSettings().isEmpty()) {
      draft.config.withObjectProperty(old.section()).remove("metadataManagerConfigs");
      draft.say(
          "No metadataManagerConfigs",
          "they were another manager's, and the kit would apply or refuse them");
    }
    if (!old.namesKitManager()) {
      draft.config.withObjectProperty(old.section()).put("metadataManagerClass", old.kitManager());
      draft.say("The kit's manager", "the keys leave the heap, at the servers' next restart");
    }
    if (eventId != null && !old.isPartial()) {
      throw new Mistake("--event-id is for PARTIAL tables; a repeat changes no row of this one");
    }
    boolean hasState = old.namesStateColumn();
    if (eventId != null) {
      if (!hasState) {
        draft.addStateColumn();
      }
      draft.setEventId(eventId);
    } else if (old.isPartial() && !hasState) {
      draft.say(
          "No state column",
          "late events would merge and change rows; --event-id adds it, and makes repeats count"
              + " once");
    }
  }
}
