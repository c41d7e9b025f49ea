package org.apache.pinot.segment.local.upsert.kit.release;

import java.util.UUID;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** Column types that the oldest release has no constant for. */
public final class NewerTypes {
  public static final String UUID = "UUID";
  public static final String OPEN_STRUCT = "OPEN_STRUCT";

  private NewerTypes() {}

  public static boolean isUuid(DataType type) {
    return type.name().equals(UUID);
  }

  public static boolean isUuid(ColumnDataType type) {
    return type.name().equals(UUID);
  }

  public static boolean isOpenStruct(DataType type) {
    return type.name().equals(OPEN_STRUCT);
  }
}
