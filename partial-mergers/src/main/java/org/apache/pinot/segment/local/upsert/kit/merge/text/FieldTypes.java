package org.apache.pinot.segment.local.upsert.kit.merge.text;

import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** A column's type as users name it. */
public final class FieldTypes {
  private FieldTypes() {}

  public static boolean isArray(FieldSpec field) {
    return !field.isSingleValueField() && field.getDataType() != DataType.MAP;
  }

  public static String typeOf(FieldSpec field) {
    return (isArray(field) ? "multi-value " : "") + field.getDataType();
  }
}
