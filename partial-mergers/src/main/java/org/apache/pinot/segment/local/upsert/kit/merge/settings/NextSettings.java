package org.apache.pinot.segment.local.upsert.kit.merge.settings;

import com.google.common.collect.Maps;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.Names;
import org.jspecify.annotations.Nullable;

/**
 * The settings under the prefix {@code next.}: a table's complete next merge settings, and the
 * instant from which they hold.
 */
public final class NextSettings {
  public static final String PREFIX = "next.";
  public static final String FROM = PREFIX + "from";

  private static final String EXAMPLE = "Write it like 2026-01-31T12:00:00Z";

  private final Map<String, String> given;

  public NextSettings(@Nullable Map<String, String> configs) {
    given = configs == null ? Map.of() : new TreeMap<>(configs);
  }

  public static boolean isNext(String key) {
    return Names.fold(key).startsWith(PREFIX);
  }

  private static String unprefixed(String key) {
    return key.substring(key.indexOf('.') + 1).strip();
  }

  private static boolean isFrom(String key) {
    return Names.fold(key).equals(FROM);
  }

  /** As they were typed. */
  public List<String> keys() {
    return given.keySet().stream().filter(NextSettings::isNext).collect(Collectors.toList());
  }

  public boolean arePresent() {
    return !keys().isEmpty();
  }

  /** The table's settings without the next ones. */
  public Map<String, String> plain() {
    return new TreeMap<>(Maps.filterKeys(given, key -> !isNext(key)));
  }

  /** The table's settings once the next ones have taken the place of its merge settings. */
  public Map<String, String> promoted() {
    Map<String, String> settings = new TreeMap<>(Maps.filterKeys(given, Setting::isOfKeys));
    for (String key : keys()) {
      if (!isFrom(key) && !Setting.isOfKeys(unprefixed(key))) {
        settings.put(unprefixed(key), given.get(key));
      }
    }
    return settings;
  }

  /** The plain settings, with these merge settings as the next ones. */
  public Map<String, String> scheduling(Map<String, String> next, Instant from) {
    Map<String, String> settings = plain();
    Maps.filterKeys(next, key -> !Setting.isOfKeys(key))
        .forEach((key, value) -> settings.put(PREFIX + key.strip(), value));
    settings.put(FROM, from.toString());
    return settings;
  }

  /** Gives {@code next.from}, and notes the mistakes that the merge settings' parser cannot see. */
  public Optional<Instant> check(Problems problems) {
    Set<String> names = new HashSet<>();
    for (String key : keys()) {
      if (!names.add(isFrom(key) ? FROM : unprefixed(key))) {
        problems.add(key, "it is given twice, in different spellings", "Keep one");
      } else if (isNext(unprefixed(key)) || Setting.isOfKeys(unprefixed(key))) {
        problems.add(
            key,
            "only merge settings change while a table runs",
            "Remove it; to change " + unprefixed(key) + ", set that and restart the servers");
      }
    }
    Optional<String> from = keys().stream().filter(NextSettings::isFrom).findFirst();
    if (from.isEmpty()) {
      problems.add(FROM, "it is missing, so the next settings would never hold", EXAMPLE);
    }
    return from.flatMap(key -> problems.attempt(key, () -> instant(key, given.get(key))));
  }

  private static Instant instant(String key, @Nullable String typed) {
    return instantOf(typed)
        .orElseThrow(
            () ->
                Problems.of(
                    key, "'" + typed + "' is not a date and time with a time zone", EXAMPLE));
  }

  /** Empty unless the text is a date and time with a time zone, or milliseconds since 1970. */
  public static Optional<Instant> instantOf(@Nullable String typed) {
    String text = StringUtils.stripToEmpty(typed).toUpperCase(Locale.ROOT);
    if (text.matches("\\d{13}")) {
      return Optional.of(Instant.ofEpochMilli(Long.parseLong(text)));
    }
    try {
      return Optional.of(
          OffsetDateTime.parse(
                  text.replaceFirst("^(\\S{10})\\s+", "$1T")
                      .replaceFirst("\\s*(UTC|GMT)$", "Z")
                      .replaceFirst("\\s*([+-]\\d\\d):?(\\d\\d)$", "$1:$2"))
              .toInstant());
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }
}
