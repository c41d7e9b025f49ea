package org.apache.pinot.segment.local.upsert.kit.bench;

import com.google.common.math.Quantiles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Samples by row and manager, printed as Markdown with medians and ratios. */
final class ResultTable {
  private final Map<String, Map<Manager, List<Double>>> rows = new LinkedHashMap<>();

  void add(String row, Manager manager, List<Double> samples) {
    rows.computeIfAbsent(row, unused -> new EnumMap<>(Manager.class))
        .computeIfAbsent(manager, unused -> new ArrayList<>())
        .addAll(samples);
  }

  /** Beside each figure is stock's divided by it, with the spread of samples taken in turn. */
  String toMarkdown() {
    Set<Manager> managers = EnumSet.noneOf(Manager.class);
    rows.values().forEach(samples -> managers.addAll(samples.keySet()));
    StringBuilder text = new StringBuilder("| Work |");
    managers.forEach(manager -> text.append(' ').append(manager.label).append(" |"));
    text.append("\n|---|").append("--:|".repeat(managers.size())).append('\n');
    rows.forEach(
        (name, samples) -> {
          text.append("| ").append(name).append(" |");
          for (Manager manager : managers) {
            List<Double> own = samples.getOrDefault(manager, List.of());
            boolean competes = manager != Manager.STOCK && manager != Manager.NO_UPSERT;
            String ratio =
                competes ? ratio(samples.getOrDefault(Manager.STOCK, List.of()), own) : "";
            text.append(' ')
                .append(medianText(own))
                .append(ratio.isEmpty() ? "" : ": " + ratio)
                .append(" |");
          }
          text.append('\n');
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
