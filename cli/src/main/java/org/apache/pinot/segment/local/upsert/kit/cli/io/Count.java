package org.apache.pinot.segment.local.upsert.kit.cli.io;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** A positive count as people type it: 2B, 1.5m, 250k, 2,000,000 or 2e9. */
public final class Count implements CommandLine.ITypeConverter<Long> {
  private static final Pattern FORM =
      Pattern.compile(
          "((?:\\d{1,3}(?:[,_ ]\\d{3})+|\\d{1,18})(?:\\.\\d+)?(?:E\\d\\d?)?) ?([KMBGT]?)");
  private static final Map<String, Integer> ZEROS = Map.of("K", 3, "M", 6, "B", 9, "G", 9, "T", 12);
  private static final BigDecimal LARGEST = BigDecimal.TEN.pow(13);

  @Override
  public Long convert(String text) {
    Matcher form = FORM.matcher(text.strip().toUpperCase(Locale.ROOT));
    // 2.000 is two in some countries and two thousand in others.
    if (form.matches() && !form.group().matches("\\d+\\.\\d+")) {
      BigDecimal count =
          new BigDecimal(form.group(1).replaceAll("[,_ ]", ""))
              .scaleByPowerOfTen(ZEROS.getOrDefault(form.group(2), 0))
              .stripTrailingZeros();
      if (count.signum() > 0 && count.scale() <= 0 && count.compareTo(LARGEST) <= 0) {
        return count.longValue();
      }
    }
    throw new CommandLine.TypeConversionException(
        "'" + text + "' is not a whole number from 1 to 10T, such as 64, 250K, 1.5M or 2B");
  }
}
