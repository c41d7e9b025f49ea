package org.apache.pinot.segment.local.upsert.kit.cli.init;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Range;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.input.CsvCells;
import org.apache.pinot.segment.local.upsert.kit.cli.input.EventOptions;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.config.ManagerNames;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.TimestampUtils;
import org.jspecify.annotations.Nullable;

/** Drafts a PARTIAL table for a sample's events. */
final class FromSample {
  private static final int LEAST_MAX_LENGTH = 100_000;
  private static final List<TimeUnit> UNITS =
      List.of(TimeUnit.SECONDS, TimeUnit.MILLISECONDS, TimeUnit.MICROSECONDS, TimeUnit.NANOSECONDS);

  /** From 1990 to 2200. No number is in it in two of the units. */
  private static final Range<Long> LIKELY_SECONDS = Range.closed(631_152_000L, 7_258_118_400L);

  private final Sample sample;
  private final Draft draft;
  private final List<String> key;
  private final String time;
  private final List<String> totals;
  private final @Nullable String eventId;
  private final @Nullable String deletes;

  FromSample(EventOptions files, Roles roles, Draft draft, Terminal terminal) {
    if (roles.key.isEmpty() || roles.time == null) {
      throw new Mistake("say which fields are the key and the time, with --key and --time");
    } else if (!roles.totals.isEmpty() && roles.eventId == null) {
      throw new Mistake(
          "--totals needs --event-id, or an event that is delivered twice would count twice");
    }
    this.draft = draft;
    // A CSV file's header is found by the fields that the user has named.
    sample = new Sample(files.files(new CsvCells(roles.named(), field -> null), terminal));
    key = roles.key.stream().map(name -> sample.named("--key", name.strip())).toList();
    time = sample.named("--time", roles.time);
    totals = roles.totals.stream().map(name -> sample.named("--totals", name.strip())).toList();
    eventId = roles.eventId == null ? null : sample.named("--event-id", roles.eventId);
    if (roles.deletes != null
        && sample.fields.keySet().stream().noneMatch(roles.deletes::equalsIgnoreCase)) {
      // Deletes are rare, so a sample may have none.
      sample.fields.put(roles.deletes, new ColumnGuess());
    }
    deletes = roles.deletes == null ? null : sample.named("--deletes", roles.deletes);
  }

  void write() {
    key.forEach(draft.schema.putArray("primaryKeyColumns")::add);
    draft.say(
        "Key " + String.join(", ", key),
        "the topic must be partitioned by it, or a key gets two rows");
    sample.fields.forEach(this::addColumn);
    draft.say(
        Text.count(sample.fields.size(), "column"),
        "their types fit the sample's "
            + Text.count(sample.events(), "event")
            + ", so look over them in schema.json");
    draft.config.withObjectProperty("segmentsConfig").put("timeColumnName", time);
    draft.config.withObjectProperty("tableIndexConfig").put("nullHandlingEnabled", true);
    draft.upsert().put("mode", "PARTIAL").put("metadataManagerClass", ManagerNames.UPSERT);
    draft.say(
        "Mode PARTIAL", "a column keeps its newest value, and an event may leave columns out");
    draft.addStateColumn();
    if (eventId != null) {
      draft.setEventId(eventId);
    }
    totals.forEach(column -> draft.set(Setting.MERGE.key + column, "increment"));
    if (deletes != null) {
      draft.upsert().put("deleteRecordColumn", deletes);
      draft.say("Delete column " + deletes, "an event in which it is true deletes its key");
    }
    draft.say("No retention", "it would drop the rows of idle keys, and their totals");
  }

  private void addColumn(String name, ColumnGuess guess) {
    if ((key.contains(name) || name.equals(time)) && guess.events() < sample.events()) {
      throw new Mistake(
          "every event needs '"
              + name
              + "', and "
              + Text.count(sample.events() - guess.events())
              + " of the sample's have none");
    }
    if (name.equals(time)) {
      addTime(guess);
    } else if (totals.contains(name)) {
      addTotal(name, guess);
    } else if (name.equals(deletes)) {
      column("dimension", name, DataType.BOOLEAN);
    } else {
      ObjectNode column = column("dimension", name, guess.type());
      if (guess.hasSeveral()) {
        column.put("singleValueField", false);
      }
      if (guess.type() == DataType.STRING) {
        // Pinot would cut text at 512 characters.
        column
            .put("maxLength", Math.max(LEAST_MAX_LENGTH, 2 * guess.longest()))
            .put("maxLengthExceedStrategy", "ERROR");
      }
    }
  }

  private void addTotal(String name, ColumnGuess guess) {
    if (!guess.isNumber()) {
      throw new Mistake("--totals: '" + name + "' is not a number in the sample");
    }
    boolean isWhole = guess.type() == DataType.LONG;
    column("metric", name, isWhole ? DataType.LONG : DataType.BIG_DECIMAL);
    draft.say(
        "Total " + name,
        isWhole
            ? "a LONG, as the sample has whole numbers; make it a BIG_DECIMAL if it can have"
                + " fractions"
            : "a BIG_DECIMAL, so that fractions add up exactly");
  }

  private void addTime(ColumnGuess guess) {
    Object example = guess.example().orElseThrow();
    Optional<TimeUnit> unit =
        guess.type() != DataType.LONG
            ? Optional.empty()
            : UNITS.stream()
                .filter(
                    each ->
                        LIKELY_SECONDS.contains(
                            each.toSeconds(Long.parseLong(example.toString().strip()))))
                .findFirst();
    if (guess.hasSeveral()
        || (unit.isEmpty() && guess.type() != DataType.TIMESTAMP && !isTimestamp(example))) {
      throw new Mistake(
          "--time: '"
              + time
              + "' has values such as "
              + JsonText.write(example)
              + ". Give a field with whole seconds, milliseconds, microseconds or nanoseconds since"
              + " 1970, or with times like 2026-01-31T12:00:00Z");
    }
    column("dateTime", time, unit.isPresent() ? DataType.LONG : DataType.TIMESTAMP)
        .put("format", unit.map(each -> "EPOCH|" + each).orElse("TIMESTAMP"))
        .put("granularity", "1:" + unit.orElse(TimeUnit.MILLISECONDS));
    draft.say(
        "Time " + time,
        "it orders a key's events, and is read as "
            + unit.map(each -> each.name().toLowerCase(Locale.ROOT) + " since 1970")
                .orElse("a date and time"));
  }

  private static boolean isTimestamp(Object value) {
    try {
      TimestampUtils.toMillisSinceEpoch(value.toString());
      return value instanceof String text && !NumberUtils.isParsable(text);
    } catch (IllegalArgumentException no) {
      return false;
    }
  }

  private ObjectNode column(String kind, String name, DataType type) {
    return draft
        .schema
        .withArrayProperty(kind + "FieldSpecs")
        .addObject()
        .put("name", name)
        .put("dataType", type.name());
  }
}
