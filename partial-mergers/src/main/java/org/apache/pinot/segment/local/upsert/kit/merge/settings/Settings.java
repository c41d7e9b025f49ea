package org.apache.pinot.segment.local.upsert.kit.merge.settings;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.merge.Names;
import org.apache.pinot.segment.local.upsert.kit.merge.text.Sizes;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.jspecify.annotations.Nullable;

/**
 * A table's settings but the {@link NextSettings}, parsed once. Column names are still as they were
 * typed.
 */
public final class Settings {
  /** The most values that every Pinot server takes in one array. */
  public static final int PINOT_ARRAY_LIMIT = 1000;

  /** More ids in a row would only cost more, since pages have the others. */
  private static final int MOST_KEPT = 100;

  private static final String DEFAULT_TIME_AHEAD = "366d";

  /** A setting that names a column in its key; it has no value when that could not be parsed. */
  public static final class ForColumn<T> {
    public final String key;
    public final String column;
    public final Optional<T> value;

    ForColumn(String key, Optional<T> value) {
      this.key = key;
      this.column = key.substring(key.indexOf('.') + 1).strip();
      this.value = value;
    }

    /** Whether it is {@code merge.*}, which stands for every column that names no rule. */
    public boolean isForAll() {
      return column.equals("*");
    }

    /** The same setting with its value taken a step further; a mistake on the way is noted. */
    public <U> ForColumn<U> map(Problems problems, Function<T, U> step) {
      return new ForColumn<>(
          key, value.flatMap(parsed -> problems.attempt(key, () -> step.apply(parsed))));
    }
  }

  public final List<ForColumn<RuleSpec>> rules;
  public final List<ForColumn<List<String>>> groups;
  public final List<ForColumn<Expression>> transforms;
  public final List<ForColumn<Expression>> inputs;
  public final Optional<Expression> mergeIf;
  public final Optional<Expression> retractIf;

  /** As given; a plan may do more by default. */
  public final Deletes deletes;

  /** Likewise. */
  public final boolean mergesLateEvents;

  /** Empty if no event is refused for its time. */
  public final Optional<Duration> maxTimeAhead;

  public final int keep;
  public final int maxArrayLength;
  public final boolean compactIndex;
  public final OptionalLong maxIndexBytes;
  public final Optional<Path> spillDir;
  public final Optional<Duration> futureLimit;

  /** For each setting, its keys as typed and their values. */
  private final Map<Setting, Map<String, String>> given = new EnumMap<>(Setting.class);

  public Settings(@Nullable Map<String, String> configs, Problems problems) {
    if (configs != null) {
      new NextSettings(configs)
          .plain()
          .forEach((key, value) -> accept(key.strip(), value, problems));
    }
    rules = perColumn(Setting.MERGE, problems, RuleSpec::parse);
    groups = perColumn(Setting.SEQUENCE, problems, Settings::parseColumnList);
    transforms = perColumn(Setting.TRANSFORM, problems, (key, text) -> Expression.parse(text));
    inputs = perColumn(Setting.INPUT, problems, (key, text) -> Expression.parse(text));
    mergeIf = expression(Setting.MERGE_IF, problems);
    retractIf = expression(Setting.RETRACT_IF, problems);
    boolean erases = choosesSecond(Setting.DELETES, "fence", "erase", problems);
    deletes = erases ? Deletes.ERASE : has(Setting.DELETES) ? Deletes.FENCE : Deletes.PLAIN;
    mergesLateEvents = choosesSecond(Setting.LATE_EVENTS, "skip", "merge", problems);
    compactIndex = choosesSecond(Setting.LAYOUT, "exact", "compact", problems);
    keep = Math.min(MOST_KEPT, count(Setting.KEEP, MOST_KEPT, problems));
    maxArrayLength = count(Setting.MAX_ARRAY_LENGTH, PINOT_ARRAY_LIMIT, problems);
    maxIndexBytes = size(Setting.MAX_MEMORY.key, text(Setting.MAX_MEMORY).orElse(null), problems);
    spillDir = text(Setting.SPILL_DIR).flatMap(text -> spillDir(text, problems));
    futureLimit = duration(Setting.FUTURE_LIMIT, text(Setting.FUTURE_LIMIT), problems);
    maxTimeAhead =
        duration(
            Setting.MAX_TIME_AHEAD,
            text(Setting.MAX_TIME_AHEAD)
                .or(() -> text(Setting.STATE_COLUMN).map(any -> DEFAULT_TIME_AHEAD))
                .filter(text -> !text.equalsIgnoreCase("none")),
            problems);
    rules.forEach(
        rule -> checkFunctions(rule.key, rule.value.map(spec -> spec.expression), problems));
    transforms.forEach(transform -> checkFunctions(transform.key, transform.value, problems));
    inputs.forEach(input -> checkFunctions(input.key, input.value, problems));
    checkFunctions(Setting.MERGE_IF.key, mergeIf, problems);
    checkFunctions(Setting.RETRACT_IF.key, retractIf, problems);
  }

  private static Optional<Duration> duration(
      Setting setting, Optional<String> text, Problems problems) {
    return text.flatMap(
        typed -> problems.attempt(setting.key, () -> Durations.parse(setting.key, typed)));
  }

  private Optional<Expression> expression(Setting setting, Problems problems) {
    return text(setting)
        .flatMap(text -> problems.attempt(setting.key, () -> Expression.parse(text)));
  }

  private boolean choosesSecond(Setting setting, String first, String second, Problems problems) {
    String text = text(setting).orElse(first);
    if (!text.equalsIgnoreCase(first) && !text.equalsIgnoreCase(second)) {
      problems.add(
          setting.key,
          "'" + text + "' is not one of its choices",
          "Use " + first + " or " + second);
    }
    return text.equalsIgnoreCase(second);
  }

  /** For merging alone, where whatever is said of the index is ignored. */
  public static Settings withoutIndex(@Nullable Map<String, String> configs, Problems problems) {
    return new Settings(
        configs == null ? null : Maps.filterKeys(configs, key -> !Setting.isOfKeys(key)), problems);
  }

  /** Reads a size such as 8GB, of a table's setting or a server's; empty if absent or wrong. */
  public static OptionalLong size(String key, @Nullable String text, Problems problems) {
    return Sizes.parse(text, (cause, remedy) -> problems.add(key, cause, remedy));
  }

  private static Optional<Path> spillDir(String text, Problems problems) {
    if (text.indexOf('\0') < 0 && Path.of(text).isAbsolute()) {
      return Optional.of(Path.of(text));
    }
    problems.add(
        Setting.SPILL_DIR.key,
        "'" + text + "' is not an absolute path",
        "Name a directory on a local disk");
    return Optional.empty();
  }

  public boolean has(Setting setting) {
    return given.containsKey(setting);
  }

  /** The keys, as typed, under which any of these settings were given. */
  public List<String> keysOf(Setting... settings) {
    return Arrays.stream(settings)
        .flatMap(setting -> given.getOrDefault(setting, Map.of()).keySet().stream())
        .collect(Collectors.toList());
  }

  /** The keys of the settings that are in effect and have this need. */
  public List<String> keysThatNeed(Need need) {
    return keysOf(
        given.keySet().stream()
            .filter(
                setting ->
                    setting.needs(need) && (setting != Setting.LATE_EVENTS || mergesLateEvents))
            .toArray(Setting[]::new));
  }

  /** The keys of everything but the index's settings. */
  public List<String> mergeKeys() {
    return keysOf(given.keySet().stream().filter(Setting::isAboutMerging).toArray(Setting[]::new));
  }

  public Optional<String> text(Setting setting) {
    return given.getOrDefault(setting, Map.of()).values().stream().findFirst();
  }

  private void accept(String key, @Nullable String value, Problems problems) {
    Setting setting = Setting.of(key).orElse(null);
    String text = value == null ? "" : value.strip();
    if (setting == null) {
      problems.add(key, "there is no such setting", Setting.suggest(key));
    } else if (text.isEmpty()) {
      problems.add(key, "it has no value", "Give it one or remove it");
    } else {
      Map<String, String> same = given.computeIfAbsent(setting, unused -> new LinkedHashMap<>());
      if (same.containsKey(key) || (!setting.isPrefix() && !same.isEmpty())) {
        problems.add(key, "it is given twice, in different spellings", "Keep one");
      }
      same.put(key, text);
    }
  }

  private <T> List<ForColumn<T>> perColumn(
      Setting setting, Problems problems, BiFunction<String, String, T> parser) {
    List<ForColumn<T>> parsed = new ArrayList<>();
    given
        .getOrDefault(setting, Map.of())
        .forEach(
            (key, text) ->
                parsed.add(
                    new ForColumn<>(key, problems.attempt(key, () -> parser.apply(key, text)))));
    return List.copyOf(parsed);
  }

  private int count(Setting setting, int fallback, Problems problems) {
    String text = text(setting).orElse(Integer.toString(fallback));
    Integer count = Ints.tryParse(text);
    if (count == null || count < 1) {
      problems.add(setting.key, "'" + text + "' is not a count", "Give a whole number from 1 up");
      return fallback;
    }
    return count;
  }

  private static List<String> parseColumnList(String key, String text) {
    List<String> names =
        Splitter.onPattern("[,\\n]").trimResults().omitEmptyStrings().splitToList(text);
    if (names.isEmpty()) {
      throw Problems.of(key, "it names no column", "List the columns that follow this version");
    }
    return names;
  }

  private static void checkFunctions(
      String key, Optional<Expression> expression, Problems problems) {
    for (String name : expression.map(Expression::unknownFunctions).orElse(Set.of())) {
      problems.add(
          key,
          "there is no function '" + name + "'",
          Names.suggest(name, Expression.functionNames(), "Use one of Pinot's scalar functions"));
    }
  }
}
