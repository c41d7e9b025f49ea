package org.apache.pinot.segment.local.upsert.kit.inprocess;

import com.google.common.collect.Iterables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.pinot.segment.local.upsert.kit.inprocess.PlainTable.Change;

/** A random config for the simulation, and changes to its keys. */
final class DrawnTable {
  private static final int ACTIVE_KEYS = 6;
  private static final String HOT_KEY = "hot";

  final TestTable definition;
  final boolean offline;
  final boolean partial;
  final boolean compacts;
  final boolean spills;
  final boolean mergesLateEvents;
  final boolean hasState;
  final boolean hasEventIds;
  final boolean hasNumberedIds;
  final boolean retracts;
  final boolean fences;
  final int metadataTtl;
  final int deletedKeysTtl;

  private final Random random;
  private final boolean deletes;
  private final boolean dropsLateEvents;
  private final List<Change> sent = new ArrayList<>();
  private long clock = 1000;
  private int serial;

  DrawnTable(Random random, Path spillDirectory) {
    this.random = random;
    offline = chance(10);
    partial = !offline && chance(2);
    deletes = !chance(4);
    metadataTtl = chance(3) ? 20 : 0;
    deletedKeysTtl = deletes && chance(3) ? 12 : 0;
    compacts = !offline && chance(3);
    spills = chance(5);
    dropsLateEvents = !offline && chance(8);
    hasState = partial && metadataTtl == 0 && !chance(4);
    hasEventIds = hasState && !chance(4);
    hasNumberedIds = hasEventIds && chance(2);
    mergesLateEvents = partial && metadataTtl == 0 && !dropsLateEvents && !chance(hasState ? 5 : 2);
    retracts = partial && chance(2);
    fences = hasState && deletes;
    definition =
        new TestTable(
                partial ? "PARTIAL" : "FULL",
                "id STRING",
                "ts LONG",
                "n LONG",
                "text STRING",
                "gone BOOLEAN",
                "back BOOLEAN",
                "serial INT",
                "tag STRING")
            .server("kit.index.seed", random.nextLong())
            .upsert("metadataTTL", metadataTtl)
            .upsert("deletedKeysTTL", deletedKeysTtl)
            .upsert("enableCommitTimeCompaction", compacts);
    chooseMerging();
    chooseFeatures(spillDirectory);
  }

  private void chooseMerging() {
    if (partial) {
      definition.upsert("partialUpsertStrategies", Map.of("n", "INCREMENT"));
    }
    if (mergesLateEvents != (hasEventIds && !dropsLateEvents)) {
      definition.setting("lateEvents", mergesLateEvents ? "merge" : "skip");
    }
    if (hasState) {
      definition.column("state BYTES").setting("stateColumn", "state");
    }
    if (hasEventIds) {
      definition.setting("eventId.column", hasNumberedIds ? "serial" : "tag");
      definition.setting("eventId.keep", "" + (1 + random.nextInt(4)));
    }
    if (retracts) {
      definition.setting("retractIf", "back");
    }
    if (fences && chance(2)) {
      definition.setting("deletes", "erase");
    }
    if (deletes) {
      definition.upsert("deleteRecordColumn", "gone");
    }
  }

  private void chooseFeatures(Path spillDirectory) {
    if (spills) {
      definition
          .setting("index.maxMemory", "0")
          .setting("index.spillDir", spillDirectory.toString());
    }
    if (offline) {
      definition.offline();
    }
    boolean countsSegments = deletedKeysTtl > 0 && metadataTtl == 0 && chance(3);
    definition.upsert("enableDeletedKeysCompactionConsistency", countsSegments);
    if (metadataTtl > 0 || countsSegments || chance(2)) {
      definition
          .upsert("snapshot", "ENABLE")
          .upsert("preload", !countsSegments && chance(2) ? "ENABLE" : "DISABLE");
    }
    if (!dropsLateEvents && chance(2)) {
      definition.upsert("consistencyMode", chance(2) ? "SYNC" : "SNAPSHOT");
    }
    definition.upsert("dropOutOfOrderRecord", dropsLateEvents);
    List<String> raw = new ArrayList<>(chance(3) ? List.of("id", "ts", "text") : List.of());
    if (hasState) {
      raw.add("state");
    }
    definition.indexing("noDictionaryColumns", raw);
    if (chance(4)) {
      definition.upsert("hashFunction", "MURMUR3");
    }
  }

  boolean hasTtl() {
    return metadataTtl > 0 || deletedKeysTtl > 0;
  }

  /**
   * Mostly on time, often a tie, sometimes late or sent again. Keys fall silent as time passes, but
   * for a hot one, which also gets backfills.
   */
  Change event() {
    if (!sent.isEmpty() && chance(10)) {
      return sent.get(
          sent.size()
              - 1
              - random.nextInt(Math.min(sent.size(), hasState && chance(2) ? 1000 : 5)));
    }
    clock += chance(40) ? 30 : random.nextInt(3);
    boolean isHot = hasState && chance(2);
    int lateness = chance(4) ? random.nextInt(isHot && chance(2) ? 100 : 8) : 0;
    sent.add(change(isHot ? HOT_KEY : activeKey(), clock - lateness));
    return Iterables.getLast(sent);
  }

  /** Of a key that gets no other change. Enough of them make a load take several batches. */
  Change filler() {
    return change("f" + serial, clock);
  }

  /**
   * Of a current key, of a new key long ago or far ahead, or from before a key's earlier change.
   */
  Change uploadedRow() {
    int kind = random.nextInt(8);
    if (kind == 0) {
      return change("old" + serial / 4, clock - 100 - random.nextInt(3));
    } else if (kind == 1 && chance(4)) {
      clock += 30;
      return filler();
    } else if (kind == 2 && !sent.isEmpty()) {
      Change earlier = sent.get(random.nextInt(sent.size()));
      return change(earlier.id(), earlier.ts() - 1);
    }
    clock += random.nextInt(2);
    return change(activeKey(), clock - random.nextInt(5));
  }

  private String activeKey() {
    return "k" + (clock / 4 + random.nextInt(ACTIVE_KEYS));
  }

  private Change change(String id, long ts) {
    serial++;
    return new Change(
        id,
        ts,
        serial,
        chance(3) ? null : id + "/" + serial,
        deletes && chance(id.equals(HOT_KEY) ? 12 : 5),
        retracts && chance(5),
        serial);
  }

  boolean chance(int oneIn) {
    return random.nextInt(oneIn) == 0;
  }
}
