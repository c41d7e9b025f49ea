package org.apache.pinot.segment.local.upsert.kit.cli.io;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.pinot.segment.local.upsert.kit.embedded.IngestResult;

/** Values, counts and sizes as people read them. */
public final class Text {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\u202a-\\u202e\\u2066-\\u2069]");
  private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB", "PiB");

  private Text() {}

  /** Text as it is, a number without an exponent where that is short, anything else as JSON. */
  public static String of(Object value) {
    if (value instanceof String text) {
      return text;
    }
    if (value instanceof Double || value instanceof Float) {
      double size = Math.abs(((Number) value).doubleValue());
      return size == 0 || (size > 1e-7 && size < 1e21)
          ? new BigDecimal(value.toString()).stripTrailingZeros().toPlainString()
          : value.toString();
    }
    return JsonText.write(value);
  }

  /** Escapes what a terminal would act on. */
  public static String printable(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(
            match ->
                Matcher.quoteReplacement(
                    match.group().equals("\177")
                        ? "\\u007F"
                        : StringEscapeUtils.escapeJava(match.group())));
  }

  public static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  public static String count(long count, String noun) {
    return count(count) + " " + noun + (count == 1 ? "" : "s");
  }

  public static String bytes(long bytes) {
    if (bytes < 1024) {
      return bytes + " B";
    }
    int power = Math.min(Math.getExponent((double) bytes) / 10, UNITS.size());
    return String.format(
        Locale.ROOT, "%.1f %s", Math.scalb((double) bytes, -10 * power), UNITS.get(power - 1));
  }

  /** The messages of an exception and its causes. */
  public static String reason(Exception problem) {
    return new IngestResult(0, problem).reason();
  }
}
