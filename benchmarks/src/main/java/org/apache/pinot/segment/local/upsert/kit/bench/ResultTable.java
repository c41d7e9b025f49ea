package org.apache.pinot.segment.local.upsert.kit.bench;

import com.google.common.math.Quantiles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** Samples by row and manager, printed as Markdown with medians and ratios. */
final class ResultTable {
  private final Map<String, Map<Manager, List<Double>>> rows = new LinkedHashMap<>();

  void add(String row, Manager manager, List<Double> samples) {
    rows.computeIfAbsent(row, unused -> new EnumMap<>(Manager.class))
        .computeIfAbsent(manager, unused -> new ArrayList<>())
        .addAll(samples);
  }

  /** The spread is that of the ratios of samples taken in turn. */
  String toMarkdown() {
    StringBuilder text =
        new StringBuilder("| Work | Stock | Kit | Stock ÷ kit (spread) |\n|---|--:|--:|--:|\n");
    rows.forEach(
        (name, samples) -> {
          List<Double> stock = samples.getOrDefault(Manager.STOCK, List.of());
          List<Double> kit = samples.getOrDefault(Manager.KIT, List.of());
          String floor =
              samples.containsKey(Manager.NO_UPSERT)
                  ? " (floor " + medianText(samples.get(Manager.NO_UPSERT)) + ")"
                  : "";
          text.append(
              "| %s%s | %s | %s | %s |\n"
                  .formatted(name, floor, medianText(stock), medianText(kit), ratio(stock, kit)));
        });
    return text.toString();
  }

  private static String ratio(List<Double> stock, List<Double> kit) {
    if (stock.isEmpty() || kit.isEmpty() || Collections.min(kit) <= 0) {
      return "";
    }
    DoubleSummaryStatistics pairs =
        IntStream.range(0, kit.size())
            .mapToDouble(i -> stock.get(i) / kit.get(i))
            .summaryStatistics();
    String median = rounded(median(stock) / median(kit)) + "×";
    return kit.size() == 1
        ? median
        : "%s (%s to %s)".formatted(median, rounded(pairs.getMin()), rounded(pairs.getMax()));
  }

  private static String medianText(List<Double> samples) {
    return samples.isEmpty() ? "" : rounded(median(samples));
  }

  private static double median(List<Double> samples) {
    return Quantiles.median().compute(samples);
  }

  private static String rounded(double value) {
    return String.format(Locale.ROOT, value < 1 ? "%.2f" : value < 100 ? "%.1f" : "%,.0f", value);
  }
}
