package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import java.util.Set;
import java.util.function.BiFunction;
import org.apache.datasketches.theta.SetOperation;
import org.apache.datasketches.theta.Sketch;
import org.apache.pinot.core.common.ObjectSerDeUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;

/** {@code theta_union}, in the form that DISTINCTCOUNTTHETASKETCH reads. */
final class ThetaUnionRule extends SketchRule<Sketch> {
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
  Sketch read(byte[] bytes) {
    Sketch sketch = ObjectSerDeUtils.DATA_SKETCH_THETA_SER_DE.deserialize(bytes);
    int entries = sketch.getRetainedEntries();
    // The library allocates what the header claims, and even a compressed entry takes a bit.
    require(
        entries >= 0 && entries <= (long) bytes.length * Byte.SIZE,
        "the length does not match the header");
    require(sketch.getThetaLong() > 0, "its theta is not positive");
    return sketch;
  }

  @Override
  BiFunction<Sketch, Sketch, byte[]> union(RuleOptions options) {
    int entries = options.wholeNumber(NOMINAL_ENTRIES, 16, 1 << 20).orElse(DEFAULT_ENTRIES);
    if (Integer.bitCount(entries) != 1) {
      throw options.problem("option " + NOMINAL_ENTRIES + " is " + entries, "Give a power of two");
    }
    return (stored, incoming) ->
        SetOperation.builder()
            .setNominalEntries(entries)
            .buildUnion()
            .union(stored, incoming)
            .toByteArray();
  }
}
