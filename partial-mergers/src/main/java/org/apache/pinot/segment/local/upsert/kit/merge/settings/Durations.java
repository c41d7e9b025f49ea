package org.apache.pinot.segment.local.upsert.kit.merge.settings;

import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.InvalidSettingsException;
import org.apache.pinot.spi.utils.TimeUtils;

/** Reads a length of time as people write it: 2d, 1h 30m, 45 minutes or PT12H. */
public final class Durations {
  private static final Duration LONGEST = Duration.ofDays(36_500);

  private Durations() {}

  /** Throws an {@link InvalidSettingsException} for the setting unless the length is positive. */
  public static Duration parse(String setting, String typed) {
    String text =
        StringUtils.deleteWhitespace(typed)
            .toLowerCase(Locale.ROOT)
            .replaceAll("(d)ays?|(h)(?:ou)?rs?|(m)in(?:ute)?s?|(s)ec(?:ond)?s?", "$1$2$3$4");
    try {
      Duration length =
          text.startsWith("p")
              ? Duration.parse(text)
              : Duration.ofMillis(TimeUtils.convertPeriodToMillis(text));
      if (length.compareTo(Duration.ZERO) > 0 && length.compareTo(LONGEST) <= 0) {
        return length;
      }
    } catch (IllegalArgumentException | DateTimeParseException | ArithmeticException e) {
      throw notADuration(setting, typed);
    }
    throw notADuration(setting, typed);
  }

  private static InvalidSettingsException notADuration(String setting, String typed) {
    return Problems.of(
        setting,
        "'" + typed + "' is not a length of time with a unit, from a second to 100 years",
        "Write it like 90m, 12h or 2d");
  }
}
