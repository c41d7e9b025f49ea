package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import java.util.function.BiFunction;
import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeRule;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** The union of serialized sets of type {@code S}. Bytes that hold no such set refuse the event. */
abstract class SketchRule<S> implements MergeRule, RuleTraits {
  /** What the bytes should hold, for messages. */
  abstract String format();

  /** Reads a set and checks it; any exception means that the bytes are corrupt. */
  abstract S read(byte[] bytes);

  /** Gives the function that unites two sets, and may change them, and serializes the result. */
  abstract BiFunction<S, S, byte[]> union(RuleOptions options);

  @Override
  public boolean commutes(RuleOptions options) {
    return true;
  }

  @Override
  public boolean storesWholeValue() {
    return true;
  }

  @Override
  public final Combiner bind(FieldSpec column, RuleOptions options) {
    options.requireType(DataType.BYTES);
    BiFunction<S, S, byte[]> union = union(options);
    return new Combiner() {
      @Override
      public Object merge(Object stored, Object incoming) {
        try {
          return union.apply(read((byte[]) stored), read((byte[]) incoming));
        } catch (RuntimeException e) {
          throw new EventRefusedException(
              column.getName(),
              RefusalCause.CORRUPT_SKETCH,
              "the bytes cannot be merged as " + format() + " (" + e + ")",
              e);
        }
      }

      @Override
      public Object first(Object incoming) {
        // Passing through a union proves that later unions, and queries, can read the value.
        return merge(incoming, incoming);
      }
    };
  }

  static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
