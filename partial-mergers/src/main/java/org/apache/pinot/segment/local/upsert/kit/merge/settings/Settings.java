package org.apache.pinot.segment.local.upsert.kit.merge.settings;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.merge.Names;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.jspecify.annotations.Nullable;

/** A table's merge settings, parsed once. Column names are still as they were typed. */
public final class Settings {
  /** The most values that every Pinot server takes in one array. */
  static final int PINOT_ARRAY_LIMIT = 1000;

  private static final int DEFAULT_KEEP = 100;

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
  }

  public final List<ForColumn<RuleSpec>> rules;
  public final List<ForColumn<List<String>>> groups;
  public final List<ForColumn<Expression>> transforms;
  public final Optional<Expression> mergeIf;
  public final boolean mergesLateEvents;
  public final int keep;
  public final int maxArrayLength;

  /** For each setting, its keys as typed and their values. */
  private final Map<Setting, Map<String, String>> given = new EnumMap<>(Setting.class);

  public Settings(@Nullable Map<String, String> configs, Problems problems) {
    if (configs != null) {
      new TreeMap<>(configs).forEach((key, value) -> accept(key.strip(), value, problems));
    }
    rules = perColumn(Setting.MERGE, problems, RuleSpec::parse);
    groups = perColumn(Setting.SEQUENCE, problems, Settings::parseColumnList);
    transforms = perColumn(Setting.TRANSFORM, problems, (key, text) -> Expression.parse(text));
    mergeIf =
        text(Setting.MERGE_IF)
            .flatMap(text -> problems.attempt(Setting.MERGE_IF.key, () -> Expression.parse(text)));
    String late = text(Setting.LATE_EVENTS).orElse("skip");
    mergesLateEvents = late.equalsIgnoreCase("merge");
    if (!mergesLateEvents && !late.equalsIgnoreCase("skip")) {
      problems.add(Setting.LATE_EVENTS.key, "'" + late + "' is no choice", "Use skip or merge");
    }
    keep = count(Setting.KEEP, DEFAULT_KEEP, problems);
    maxArrayLength = count(Setting.MAX_ARRAY_LENGTH, PINOT_ARRAY_LIMIT, problems);
    rules.forEach(
        rule -> checkFunctions(rule.key, rule.value.map(spec -> spec.expression), problems));
    transforms.forEach(transform -> checkFunctions(transform.key, transform.value, problems));
    checkFunctions(Setting.MERGE_IF.key, mergeIf, problems);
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

  /** The keys of everything but the index's settings. */
  public List<String> mergeKeys() {
    return keysOf(
        given.keySet().stream().filter(each -> each != Setting.INDEX).toArray(Setting[]::new));
  }

  public Optional<String> text(Setting setting) {
    return given.getOrDefault(setting, Map.of()).values().stream().findFirst();
  }

  private void accept(String key, @Nullable String value, Problems problems) {
    Setting setting = Setting.of(key).orElse(null);
    String text = value == null ? "" : value.strip();
    if (setting == null) {
      problems.add(key, "there is no such setting", Setting.suggest(key));
    } else if (text.isEmpty() && setting != Setting.INDEX) {
      problems.add(key, "it has no value", "Give it one or remove it");
    } else {
      Map<String, String> same = given.computeIfAbsent(setting, unused -> new LinkedHashMap<>());
      if (setting != Setting.INDEX
          && (same.containsKey(key) || (!setting.isPrefix() && !same.isEmpty()))) {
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
      problems.add(setting.key, "'" + text + "' is no count", "Give a whole number from 1 up");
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
