package org.apache.pinot.segment.local.upsert.kit.transform;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Orders derived columns so that each is computed after those it reads. */
public final class DerivationOrder {
  private final Map<String, Set<String>> inputs;
  private final Set<String> ordered = new LinkedHashSet<>();
  private final List<List<String>> cycles = new ArrayList<>();

  /**
   * Sorts the columns; the result does not depend on the order of the map.
   *
   * @param inputs for each derived column, the columns that its expression reads
   */
  public DerivationOrder(Map<String, Set<String>> inputs) {
    this.inputs = new TreeMap<>(inputs);
    this.inputs.keySet().forEach(column -> visit(column, new ArrayList<>()));
  }

  /** The derived columns, inputs first. */
  public List<String> columns() {
    return List.copyOf(ordered);
  }

  /** Each cycle as a path that ends where it began. */
  public List<List<String>> cycles() {
    return List.copyOf(cycles);
  }

  private void visit(String column, List<String> path) {
    Set<String> reads = inputs.get(column);
    if (reads == null || ordered.contains(column)) {
      return;
    }
    int start = path.indexOf(column);
    path.add(column);
    if (start >= 0) {
      cycles.add(List.copyOf(path.subList(start, path.size())));
    } else {
      new TreeSet<>(reads).forEach(input -> visit(input, path));
      ordered.add(column);
    }
    path.remove(path.size() - 1);
  }
}
