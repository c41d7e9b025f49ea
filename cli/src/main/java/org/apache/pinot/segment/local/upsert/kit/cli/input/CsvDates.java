package org.apache.pinot.segment.local.upsert.kit.cli.input;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Dates and times as people type them and spreadsheets save them. One without a zone is in UTC. */
public final class CsvDates {
  private static final Pattern TIME =
      Pattern.compile("(?i)(.*?\\d)(?:T|,?\\s+)(\\d{1,2}:\\d\\d.*)");
  private static final Pattern DAY_OR_MONTH_FIRST =
      Pattern.compile("(\\d{1,2}) (\\d{1,2}) (\\d{4})");
  private static final Pattern NUMBER = Pattern.compile("[+-]?\\d*[.,]?\\d+([eE][+-]?\\d+)?");
  private static final Pattern SEVERAL_NUMBERS = Pattern.compile(".*\\d.*[-/. ].*\\d.*");
  private static final Pattern SEPARATORS = Pattern.compile("[-/.,\\s]+");
  private static final Pattern HALF_DAY = Pattern.compile("(?i).*\\d ?[ap]m.*");
  private static final int MONTHS = 12;

  /** With each run of separators as one space. */
  private static final DateTimeFormatter DATE =
      formatOf("[uuuu M d][d MMMM uuuu][d MMM uuuu][MMMM d uuuu][MMM d uuuu]")
          .toFormatter(Locale.ENGLISH)
          .withResolverStyle(ResolverStyle.STRICT);

  private static final DateTimeFormatter CLOCK = clockOf("H", "");
  private static final DateTimeFormatter HALF_DAY_CLOCK = clockOf("h", "[ ]a");

  private CsvDates() {}

  private static DateTimeFormatterBuilder formatOf(String pattern) {
    return new DateTimeFormatterBuilder().parseCaseInsensitive().appendPattern(pattern);
  }

  private static DateTimeFormatter clockOf(String hour, String half) {
    return formatOf(hour + ":mm[:ss]")
        .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
        .appendPattern(half + "[ ][XXX][XX][X]['UTC']['GMT']")
        .toFormatter(Locale.ENGLISH);
  }

  /** Whether it is more than a number. */
  static boolean mayBeDate(String text) {
    return !NUMBER.matcher(text).matches() && SEVERAL_NUMBERS.matcher(text).matches();
  }

  public static boolean isDate(String text) {
    try {
      millisOf(text);
      return true;
    } catch (IllegalArgumentException no) {
      return false;
    }
  }

  /** Throws an IllegalArgumentException whose message goes on from the cell's text. */
  static long millisOf(String text) {
    Matcher parts = TIME.matcher(text);
    boolean hasTime = parts.matches();
    try {
      LocalDate date = dateOf(SEPARATORS.matcher(hasTime ? parts.group(1) : text).replaceAll(" "));
      String time = hasTime ? parts.group(2) : "0:00";
      TemporalAccessor clock =
          (HALF_DAY.matcher(time).matches() ? HALF_DAY_CLOCK : CLOCK).parse(time);
      ZoneOffset zone =
          Objects.requireNonNullElse(clock.query(TemporalQueries.offset()), ZoneOffset.UTC);
      return date.atTime(LocalTime.from(clock)).toInstant(zone).toEpochMilli();
    } catch (DateTimeException e) {
      throw new IllegalArgumentException("is no date; write it like 2026-01-31 12:00:00", e);
    }
  }

  private static LocalDate dateOf(String words) {
    Matcher numbers = DAY_OR_MONTH_FIRST.matcher(words);
    if (!numbers.matches()) {
      return LocalDate.parse(words, DATE);
    }
    int first = Integer.parseInt(numbers.group(1));
    int second = Integer.parseInt(numbers.group(2));
    if (first != second && Math.max(first, second) <= MONTHS) {
      throw new IllegalArgumentException(
          "may have its day or its month first; write it like 2026-01-31");
    }
    return LocalDate.of(
        Integer.parseInt(numbers.group(3)), Math.min(first, second), Math.max(first, second));
  }
}
