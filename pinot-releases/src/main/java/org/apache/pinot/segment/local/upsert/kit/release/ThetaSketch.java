package org.apache.pinot.segment.local.upsert.kit.release;

import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.apache.commons.lang3.function.TriFunction;
import org.apache.pinot.core.common.ObjectSerDeUtils;

/** A theta sketch of whichever DataSketches the running Pinot ships. */
public final class ThetaSketch {
  private static final ToIntFunction<Object> ENTRIES =
      Member.SKETCH_ENTRIES.as(ToIntFunction.class);
  private static final ToLongFunction<Object> THETA = Member.SKETCH_THETA.as(ToLongFunction.class);
  private static final Supplier<Object> NEW_BUILDER = Member.NEW_UNION_BUILDER.as(Supplier.class);
  private static final ObjIntConsumer<Object> SET_SIZE =
      Member.SET_NOMINAL_ENTRIES.as(ObjIntConsumer.class);
  private static final Function<Object, Object> BUILD = Member.BUILD_UNION.as(Function.class);
  private static final TriFunction<Object, Object, Object, Object> UNITE =
      Member.UNITE.as(TriFunction.class);

  private final Object sketch;

  /** Reads the bytes in place. */
  public ThetaSketch(byte[] bytes) {
    sketch = format().deserialize(bytes);
  }

  @SuppressWarnings("unchecked") // It is given only the sketches that it, or a union, has made.
  private static ObjectSerDeUtils.ObjectSerDe<Object> format() {
    return (ObjectSerDeUtils.ObjectSerDe<Object>)
        (ObjectSerDeUtils.ObjectSerDe<?>) ObjectSerDeUtils.DATA_SKETCH_THETA_SER_DE;
  }

  public int retainedEntries() {
    return ENTRIES.applyAsInt(sketch);
  }

  public long theta() {
    return THETA.applyAsLong(sketch);
  }

  /** The union of the two, compact, ordered and serialized. */
  public byte[] union(ThetaSketch other, int nominalEntries) {
    Object builder = NEW_BUILDER.get();
    SET_SIZE.accept(builder, nominalEntries);
    return format().serialize(UNITE.apply(BUILD.apply(builder), sketch, other.sketch));
  }
}
