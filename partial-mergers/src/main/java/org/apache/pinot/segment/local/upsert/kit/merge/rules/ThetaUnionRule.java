package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import java.util.Set;
import java.util.function.BiFunction;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.segment.local.upsert.kit.release.ThetaSketch;

/** {@code theta_union}, in the form that DISTINCTCOUNTTHETASKETCH reads. */
final class ThetaUnionRule extends SketchRule<ThetaSketch> {
  private static final String NOMINAL_ENTRIES = "nominalEntries";

  /** The size that Pinot's toThetaSketch uses. */
  private static final int DEFAULT_ENTRIES = 16_384;

  @Override
  public String name() {
    return "theta_union";
  }

  @Override
  public Set<String> options() {
    return Set.of(NOMINAL_ENTRIES);
  }

  @Override
  String format() {
    return "a theta sketch";
  }

  @Override
  ThetaSketch read(byte[] bytes) {
    ThetaSketch sketch = new ThetaSketch(bytes);
    int entries = sketch.retainedEntries();
    // The library allocates what the header claims, and even a compressed entry takes a bit.
    require(
        entries >= 0 && entries <= (long) bytes.length * Byte.SIZE,
        "the length does not match the header");
    require(sketch.theta() > 0, "its theta is not positive");
    return sketch;
  }

  @Override
  BiFunction<ThetaSketch, ThetaSketch, byte[]> union(RuleOptions options) {
    int entries = options.wholeNumber(NOMINAL_ENTRIES, 16, 1 << 20).orElse(DEFAULT_ENTRIES);
    if (Integer.bitCount(entries) != 1) {
      throw options.problem("option " + NOMINAL_ENTRIES + " is " + entries, "Give a power of two");
    }
    return (stored, incoming) -> stored.union(incoming, entries);
  }
}
