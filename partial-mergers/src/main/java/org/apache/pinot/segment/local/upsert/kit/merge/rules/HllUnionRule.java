package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import com.clearspring.analytics.stream.cardinality.CardinalityMergeException;
import com.clearspring.analytics.stream.cardinality.HyperLogLog;
import com.clearspring.analytics.stream.cardinality.RegisterSet;
import java.nio.ByteBuffer;
import java.util.function.BiFunction;
import org.apache.pinot.core.common.ObjectSerDeUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;

/** {@code hll_union}, in the form that DISTINCTCOUNTHLL reads. */
final class HllUnionRule extends SketchRule<HyperLogLog> {
  private static final int HEADER_BYTES = 2 * Integer.BYTES;
  private static final int MAX_LOG2M = 30;

  @Override
  public String name() {
    return "hll_union";
  }

  @Override
  String format() {
    return "a HyperLogLog";
  }

  @Override
  HyperLogLog read(byte[] bytes) {
    // Pinot allocates whatever the header claims.
    require(bytes.length > HEADER_BYTES, "it is too short");
    ByteBuffer header = ByteBuffer.wrap(bytes);
    int log2m = header.getInt();
    int size = header.getInt();
    require(log2m > 0 && log2m <= MAX_LOG2M, "its log2m is " + log2m);
    require(
        size == bytes.length - HEADER_BYTES
            && size == RegisterSet.getSizeForCount(1 << log2m) * Integer.BYTES,
        "the length does not match the header");
    return ObjectSerDeUtils.HYPER_LOG_LOG_SER_DE.deserialize(bytes);
  }

  @Override
  BiFunction<HyperLogLog, HyperLogLog, byte[]> union(RuleOptions options) {
    return (stored, incoming) -> {
      try {
        stored.addAll(incoming);
      } catch (CardinalityMergeException e) {
        throw new IllegalArgumentException("the two sketches differ in log2m", e);
      }
      return ObjectSerDeUtils.HYPER_LOG_LOG_SER_DE.serialize(stored);
    };
  }
}
