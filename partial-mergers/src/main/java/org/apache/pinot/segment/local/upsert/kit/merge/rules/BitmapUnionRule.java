package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import java.util.function.BiFunction;
import org.apache.pinot.common.utils.RoaringBitmapUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;
import org.roaringbitmap.RoaringBitmap;

/** {@code bitmap_union}, in the form that DISTINCTCOUNTBITMAP reads. */
final class BitmapUnionRule extends SketchRule<RoaringBitmap> {
  @Override
  public String name() {
    return "bitmap_union";
  }

  @Override
  String format() {
    return "a RoaringBitmap";
  }

  @Override
  RoaringBitmap read(byte[] bytes) {
    RoaringBitmap bitmap = RoaringBitmapUtils.deserialize(bytes);
    require(bitmap.serializedSizeInBytes() == bytes.length, "the length does not match the header");
    // Validation also objects to containers that are merely larger than they need be.
    bitmap.runOptimize();
    require(bitmap.validate(), "its values are out of order or miscounted");
    return bitmap;
  }

  @Override
  BiFunction<RoaringBitmap, RoaringBitmap, byte[]> union(RuleOptions options) {
    return (stored, incoming) -> {
      stored.or(incoming);
      stored.runOptimize();
      return RoaringBitmapUtils.serialize(stored);
    };
  }
}
