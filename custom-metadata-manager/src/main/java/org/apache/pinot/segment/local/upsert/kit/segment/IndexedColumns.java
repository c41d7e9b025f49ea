package org.apache.pinot.segment.local.upsert.kit.segment;

import java.util.List;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.comparison.Comparisons;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyEncoder;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyHash;
import org.apache.pinot.segment.spi.ColumnMetadata;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.config.table.HashFunction;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.jspecify.annotations.Nullable;

/** The columns that decide which row a key has, and how their values are encoded. */
public final class IndexedColumns {
  private final HashFunction hashFunction;
  private final KeyHash keyHash;
  private final List<String> key;
  private final List<DataType> keyTypes;
  private final List<String> comparison;
  private final Comparisons comparisons;
  private final @Nullable String delete;

  /** All the columns named must be in the schema. */
  public IndexedColumns(
      HashFunction hashFunction,
      Schema schema,
      List<String> comparisonColumns,
      @Nullable String deleteColumn,
      KeyHash keyHash) {
    this.keyHash = keyHash;
    this.hashFunction = hashFunction;
    key = List.copyOf(schema.getPrimaryKeyColumns());
    keyTypes = typesOf(key, schema);
    comparison = List.copyOf(comparisonColumns);
    comparisons = Comparisons.of(typesOf(comparison, schema));
    delete = deleteColumn;
  }

  private static List<DataType> typesOf(List<String> columns, Schema schema) {
    return columns.stream()
        .map(column -> schema.getFieldSpecFor(column).getDataType())
        .collect(Collectors.toUnmodifiableList());
  }

  public HashFunction hashFunction() {
    return hashFunction;
  }

  public KeyHash keyHash() {
    return keyHash;
  }

  public List<String> key() {
    return key;
  }

  public List<DataType> keyTypes() {
    return keyTypes;
  }

  public KeyEncoder newKeyEncoder() {
    return KeyEncoder.of(hashFunction, keyTypes, keyHash);
  }

  /** Empty for an OFFLINE table that orders rows by their segments' creation times. */
  public List<String> comparison() {
    return comparison;
  }

  /** As in stock, the NULL of a table's only comparison column counts as its default value. */
  public static boolean ordersByNull(int comparisonColumns) {
    return comparisonColumns > 1;
  }

  public Comparisons comparisons() {
    return comparisons;
  }

  public @Nullable String delete() {
    return delete;
  }

  /** The segment's highest time, by its metadata; infinite if that does not say. */
  public double highestIn(IndexSegment segment) {
    Object highest = timesOf(segment).getMaxValue();
    return highest instanceof Number ? ((Number) highest).doubleValue() : Double.POSITIVE_INFINITY;
  }

  public double lowestIn(IndexSegment segment) {
    Object lowest = timesOf(segment).getMinValue();
    return lowest instanceof Number ? ((Number) lowest).doubleValue() : Double.NEGATIVE_INFINITY;
  }

  private ColumnMetadata timesOf(IndexSegment segment) {
    return segment.getSegmentMetadata().getColumnMetadataFor(comparison.get(0));
  }
}
