package org.apache.pinot.segment.local.upsert.kit.cli.verify;

import java.util.EnumMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ExitCode;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;

/** What {@code verify} has found, by kind, with a few examples of each. */
final class Verdicts {
  private static final int EXAMPLES = 5;

  enum Kind {
    SEGMENT_IN_ERROR(
        "segments in ERROR", "The server's log has the cause. Remove it, and reset the segment."),
    NOT_SERVED(
        "replicas that serve nothing",
        "Start the server, or wait until it has loaded the segment."),
    STOPPED_CONSUMER(
        "stopped consumers",
        "The server's log has the cause. Remove it, then pause the table's consumption and resume"
            + " it. For a PARTIAL table, Pinot allows that only in PROTECTED mode."),
    WAITING_CONSUMER(
        "servers whose events wait",
        "The server's log names the missing segments. See docs/failures.md."),
    NOT_CONSUMED("partitions that nothing consumes", "Resume the table's consumption."),

    WRONG_SETTINGS(
        "mistakes in the settings",
        "The table goes on by its last good rules. upsert-kit check has the remedies."),
    PLANS_DIFFER(
        "replicas whose plans differ",
        "Make the settings and jars the same, and reset the consuming segment."),
    SEVERAL_PARTITIONS(
        "keys in more than one partition",
        "Partition the topic by the primary key. Mend each key as docs/repairs.md says."),
    TWO_ROWS(
        "keys with two visible rows", "Restart the server. If they stay, see docs/failures.md."),
    ROWS_DIFFER(
        "keys whose rows differ between replicas",
        "Reset the consuming segment, and reload the others with forceDownload=true.");

    private final String title;
    private final String remedy;

    Kind(String title, String remedy) {
      this.title = title;
      this.remedy = remedy;
    }
  }

  /** By kind, and by what each is about. */
  private final Map<Kind, Map<String, String>> problems = new EnumMap<>(Kind.class);

  private final Set<String> unchecked = new TreeSet<>();
  private final Set<String> expired = new HashSet<>();
  private final Set<String> deletedElsewhere = new TreeSet<>();

  void add(Kind kind, String subject, String detail) {
    problems.computeIfAbsent(kind, unused -> new TreeMap<>()).putIfAbsent(subject, detail);
  }

  void unchecked(String what) {
    unchecked.add(what);
  }

  /** A key with a second row that the table's TTL allows. */
  void expired(String key) {
    expired.add(key);
  }

  /** A key that is stored in several partitions, and lives in at most one. */
  void deletedElsewhere(String key) {
    deletedElsewhere.add(key);
  }

  boolean hasProblems() {
    return !problems.isEmpty();
  }

  void print(Terminal terminal) {
    problems.forEach(
        (kind, found) -> {
          terminal.say("error: " + kind.title + ": " + Text.count(found.size()));
          found.entrySet().stream()
              .limit(EXAMPLES)
              .forEach(
                  each ->
                      terminal.say(
                          "  "
                              + StringUtils.abbreviate(each.getKey(), 200)
                              + ": "
                              + each.getValue()));
          terminal.say("  " + kind.remedy);
        });
    if (!expired.isEmpty()) {
      terminal.say(
          "note: keys that got a second row after metadataTTL had passed: "
              + Text.count(expired.size()));
    }
    if (!deletedElsewhere.isEmpty()) {
      terminal.say(
          "note: keys that live in one partition and are deleted in another: "
              + Text.count(deletedElsewhere.size())
              + ", such as "
              + StringUtils.abbreviate(deletedElsewhere.iterator().next(), 200));
    }
    unchecked.forEach(what -> terminal.say("not checked: " + what));
  }

  String summary() {
    return Text.count(problems.values().stream().mapToLong(Map::size).sum(), "problem");
  }

  int exitCode() {
    if (hasProblems()) {
      return ExitCode.FOUND_PROBLEMS;
    }
    return unchecked.isEmpty() ? ExitCode.OK : ExitCode.FAULT;
  }
}
