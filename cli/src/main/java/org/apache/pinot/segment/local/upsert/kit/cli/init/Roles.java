package org.apache.pinot.segment.local.upsert.kit.cli.init;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The arguments that say what an event's fields mean. */
final class Roles {
  @Option(names = "--key", split = ",", paramLabel = "FIELD", description = "The primary key.")
  List<String> key = new ArrayList<>();

  @Option(names = "--time", paramLabel = "FIELD", description = "When the event happened.")
  @Nullable String time;

  @Option(
      names = "--event-id",
      paramLabel = "FIELD",
      description = "What tells an event from the others of its key, so that a repeat counts once.")
  @Nullable String eventId;

  @Option(
      names = "--totals",
      split = ",",
      paramLabel = "FIELD",
      description = "Numbers to add up. They need --event-id.")
  List<String> totals = new ArrayList<>();

  @Option(
      names = "--deletes",
      paramLabel = "FIELD",
      description = "A field that is true in an event that deletes its key.")
  @Nullable String deletes;

  List<String> named() {
    return Stream.of(key.stream(), totals.stream(), Stream.of(time, eventId, deletes))
        .flatMap(names -> names)
        .filter(Objects::nonNull)
        .map(String::strip)
        .toList();
  }
}
