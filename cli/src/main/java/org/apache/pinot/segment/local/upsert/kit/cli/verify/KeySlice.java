package org.apache.pinot.segment.local.upsert.kit.cli.verify;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultimap;
import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.Layout;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.spi.index.FieldIndexConfigs;
import org.apache.pinot.segment.spi.index.FieldIndexConfigsUtil;
import org.apache.pinot.segment.spi.index.StandardIndexes;

/** The keys of a table that share a hash, which are few enough for one query. */
public final class KeySlice {
  /** Of the expected rows, since keys do not fall evenly. */
  private static final int ROOM = 5;

  /**
   * One row as one replica has it.
   *
   * @param time what the table's TTL counts by, if it has one
   * @param cells a hash of each column's value
   */
  public record Row(
      String key, String host, String segment, int docId, double time, List<Integer> cells) {}

  final RunningTable table;
  final TableDefinition definition;
  public final List<String> columns;
  final Layout layout;

  private final int keyColumns;
  private final String filter;
  private final long limit;

  public KeySlice(
      RunningTable table, TableDefinition definition, long slices, long slice, long expectedRows) {
    this.table = table;
    this.definition = definition;
    layout = table.layout();
    keyColumns = definition.keyColumns().size();
    limit = ROOM * expectedRows;
    Map<String, FieldIndexConfigs> indexes =
        FieldIndexConfigsUtil.createIndexConfigsByColName(definition.config(), definition.schema());
    columns =
        definition.columns().stream()
            .filter(
                column ->
                    indexes.get(column) == null
                        || indexes.get(column).getConfig(StandardIndexes.forward()).isEnabled())
            .toList();
    String hash =
        definition.keyColumns().stream()
            .map(column -> "COALESCE(murmurHash2UTF8(" + RunningTable.quoted(column) + "), 0)")
            .collect(Collectors.joining(" + "));
    filter = slices == 1 ? "$docId >= 0" : "MOD(ABS(" + hash + "), " + slices + ") = " + slice;
  }

  /** What a query sees. */
  public List<Row> visibleRows() {
    return rows(false, "");
  }

  /** Superseded ones too. */
  List<Row> storedRowsIn(Collection<String> segments) {
    return rows(
        true,
        segments.stream()
            .map(RunningTable::literal)
            .collect(Collectors.joining(", ", " AND $segmentName IN (", ")")));
  }

  /** Whether an answer may lack some rows. A key with very many stored rows can fill one. */
  public boolean isCut(Collection<?> answer) {
    return answer.size() >= limit;
  }

  private List<Row> rows(boolean stored, String condition) {
    // A query gives a TIMESTAMP as text, and a TTL counts its number.
    String time =
        definition.metadataTtl() > 0
            ? "CAST(" + RunningTable.quoted(definition.comparisonColumns().get(0)) + " AS DOUBLE)"
            : "$docId + 0";
    List<Row> rows = new ArrayList<>();
    for (JsonNode row :
        table.select(
            stored,
            list(columns) + ", $hostName, $segmentName, $docId, " + time,
            "WHERE " + filter + condition + " LIMIT " + limit)) {
      int end = columns.size();
      rows.add(
          new Row(
              keyOf(row),
              row.path(end).asText(),
              row.path(end + 1).asText(),
              row.path(end + 2).asInt(),
              row.path(end + 3).asDouble(),
              row.valueStream().limit(end).map(KeySlice::hashOf).toList()));
    }
    return rows;
  }

  /** A map's hash is the same in any order of its entries. */
  private static int hashOf(JsonNode value) {
    return value.isObject()
        ? value.hashCode()
        : Hashing.murmur3_32_fixed().hashUnencodedChars(value.toString()).asInt();
  }

  /** Keys with a lower time may have outlived the table's TTL. */
  double expiredBelow() {
    if (definition.metadataTtl() <= 0) {
      return Double.NEGATIVE_INFINITY;
    }
    String time = RunningTable.quoted(definition.comparisonColumns().get(0));
    return table.select(true, "MAX(CAST(" + time + " AS DOUBLE))", "").get(0).path(0).asDouble()
        - definition.metadataTtl();
  }

  /** By key, the segments that show a row of it, or that store one. */
  SetMultimap<String, String> segmentsOfKeys(boolean stored) {
    SetMultimap<String, String> segments = TreeMultimap.create();
    table
        .select(
            stored,
            "DISTINCT " + list(definition.keyColumns()) + ", $segmentName",
            "WHERE " + filter + " LIMIT " + limit)
        .forEach(row -> segments.put(keyOf(row), row.path(keyColumns).asText()));
    return segments;
  }

  private String keyOf(JsonNode row) {
    return row.valueStream()
        .limit(keyColumns)
        .map(JsonNode::toString)
        .collect(Collectors.joining(","));
  }

  private static String list(List<String> names) {
    return names.stream().map(RunningTable::quoted).collect(Collectors.joining(", "));
  }

  /** Names the columns in which two rows differ. */
  String differences(Row one, Row other) {
    return IntStream.range(0, columns.size())
        .filter(i -> !one.cells().get(i).equals(other.cells().get(i)))
        .mapToObj(columns::get)
        .collect(Collectors.joining(", "));
  }
}
