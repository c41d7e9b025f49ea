package org.apache.pinot.segment.local.upsert.kit.cli.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.table.SchemaFile;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** How long a table's keys are, as far as their types do not say. */
public final class KeyShape {
  private static final Pattern CANONICAL_UUID =
      Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
  private static final int UUID_LENGTH = 36;
  private static final int UUID_BYTES = 16;

  private final List<FieldSpec> columns;
  private long keys;
  private long variableBytes;
  private boolean allUuids = true;
  private boolean known;

  public KeyShape(TableDefinition table) {
    SchemaFile schema = table.schemaFile();
    columns =
        table.keyColumns().stream()
            .map(
                name ->
                    schema.isUuid(name)
                        ? new DimensionFieldSpec(name, DataType.BYTES, true)
                        : table.schema().getFieldSpecFor(name))
            .toList();
    if (variableColumns().stream().allMatch(column -> schema.isUuid(column.getName()))) {
      variableBytes = (long) UUID_BYTES * variableColumns().size();
      known = true;
    }
  }

  public void observe(Map<String, Object> row) {
    keys++;
    for (FieldSpec column : variableColumns()) {
      String text = Text.of(row.getOrDefault(column.getName(), ""));
      allUuids &= CANONICAL_UUID.matcher(text).matches();
      variableBytes +=
          column.getDataType() == DataType.STRING ? text.getBytes(UTF_8).length : text.length() / 2;
    }
  }

  /** Takes every key to have this many bytes in its columns of no fixed width. */
  void assume(long bytes) {
    keys = 1;
    variableBytes = bytes;
    allUuids = false;
  }

  void assumeUuids() {
    assume((long) UUID_LENGTH * variableColumns().size());
    allUuids = true;
  }

  List<FieldSpec> columns() {
    return columns;
  }

  List<FieldSpec> variableColumns() {
    return columns.stream()
        .filter(column -> !column.getDataType().getStoredType().isFixedWidth())
        .toList();
  }

  /** Whether the types alone say how long a key is. */
  boolean isKnown() {
    return known;
  }

  long observed() {
    return keys;
  }

  boolean isUuid() {
    return allUuids && variableColumns().size() == columns.size();
  }

  /** The average bytes of a key's columns of no fixed width, together. */
  int variableBytes() {
    return (int) Math.round((double) variableBytes / Math.max(1, keys));
  }

  /**
   * The average length as Pinot serializes a key, with a length before each part that needs one.
   */
  int serializedBytes() {
    int bytes = variableBytes();
    for (FieldSpec column : columns) {
      DataType type = column.getDataType().getStoredType();
      if (type.isFixedWidth()) {
        bytes += type.size();
      } else if (columns.size() > 1) {
        bytes += Integer.BYTES;
      }
    }
    return bytes;
  }
}
