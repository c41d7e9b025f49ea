package org.apache.pinot.segment.local.upsert.kit.cli.rebuild;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.IngestedColumns;
import org.apache.pinot.segment.local.upsert.kit.cli.check.Overwrites;
import org.apache.pinot.segment.local.upsert.kit.cli.table.RuleWords;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.text.FieldTypes;
import org.apache.pinot.segment.local.upsert.kit.transform.Expression;
import org.apache.pinot.spi.config.table.HashFunction;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.DateTimeFieldSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.stream.StreamConfig;
import org.apache.pinot.spi.utils.IngestionConfigUtils;

/** Finds the changes that a table's stored rows cannot support. */
final class RebuildChecks {
  /** By stored type, those that hold each of its values exactly. */
  private static final Map<DataType, Set<DataType>> WIDER =
      Map.of(
          DataType.INT, Set.of(DataType.LONG, DataType.DOUBLE, DataType.BIG_DECIMAL),
          DataType.LONG, Set.of(DataType.BIG_DECIMAL),
          DataType.FLOAT, Set.of(DataType.DOUBLE));

  /** Each is a reason why the new table would be wrong. */
  final List<String> impossible = new ArrayList<>();

  /** Each says what the new table would lose, or take as it is. */
  final List<String> doubtful = new ArrayList<>();

  private final TableDefinition old;
  private final TableDefinition next;

  RebuildChecks(TableDefinition old, TableDefinition next) {
    this.old = old;
    this.next = next;
    if (!next.isKeyed()
        || old.isDedup() != next.isDedup()
        || next.config().getTableType() != TableType.REALTIME) {
      impossible.add(
          "the new table must be a REALTIME "
              + (old.isDedup() ? "dedup" : "upsert")
              + " table, as the old one is");
      return;
    }
    if (!old.keyColumns().equals(next.keyColumns())
        || (old.hashFunction() == HashFunction.UUID)
            != (next.hashFunction() == HashFunction.UUID)) {
      impossible.add(
          "the key differs, and each stored row sums up the events of one old key; backfill the new"
              + " table from files instead");
    }
    if (!old.comparisonColumns().equals(next.comparisonColumns())) {
      impossible.add("the comparison columns differ, so other events would have won");
    }
    if (IngestionConfigUtils.getStreamConfigMaps(next.config()).size() > 1) {
      impossible.add("the new table has several streams, so a key has no one partition");
    }
    Sets.intersection(Set.copyOf(old.columns()), Set.copyOf(next.columns()))
        .forEach(this::checkType);
    if (!isSameTopic(old, next)) {
      checkTopic();
    }
    if (!old.isDedup()) {
      checkUpserts();
    }
  }

  static boolean isSameTopic(TableDefinition old, TableDefinition next) {
    return streamOf(old).getTopicName().equals(streamOf(next).getTopicName())
        && Objects.equals(brokersOf(old), brokersOf(next));
  }

  private static StreamConfig streamOf(TableDefinition table) {
    return new StreamConfig(
        table.config().getTableName(),
        IngestionConfigUtils.getFirstStreamConfigMap(table.config()));
  }

  private static Set<String> brokersOf(TableDefinition table) {
    Map<String, String> stream = streamOf(table).getStreamConfigsMap();
    return Set.copyOf(
        Splitter.on(',')
            .trimResults()
            .splitToList(stream.getOrDefault("stream.kafka.broker.list", "")));
  }

  private void checkTopic() {
    if (!streamOf(next).getType().equals("kafka")) {
      impossible.add("a table can move only to a Kafka topic, whose offsets begin at 0");
    }
    Map<String, String> transforms = IngestedColumns.transformsOf(old);
    if (old.comparisonColumns().stream()
        .anyMatch(
            column -> transforms.getOrDefault(column, column).contains("__metadata$offset"))) {
      impossible.add(
          "rows are ordered by their offsets in the old topic, which the new topic's would lose"
              + " to");
    }
  }

  private void checkType(String column) {
    FieldSpec was = old.schema().getFieldSpecFor(column);
    FieldSpec is = next.schema().getFieldSpecFor(column);
    boolean isWider =
        WIDER.getOrDefault(was.getDataType(), Set.of()).contains(is.getDataType())
            && !next.keyColumns().contains(column);
    if (was.isSingleValueField() != is.isSingleValueField()
        || (was.getDataType() != is.getDataType() && !isWider)) {
      impossible.add(
          "'"
              + column
              + "' is "
              + FieldTypes.typeOf(was)
              + ", and cannot become "
              + FieldTypes.typeOf(is));
    } else if (was instanceof DateTimeFieldSpec time
        && is instanceof DateTimeFieldSpec other
        && !time.getFormatSpec().equals(other.getFormatSpec())) {
      impossible.add(
          "'" + column + "' holds times as " + time.getFormat() + ", not as " + other.getFormat());
    }
  }

  private void checkUpserts() {
    String deletes = old.upsert().getDeleteRecordColumn();
    if (deletes != null && !deletes.equals(next.upsert().getDeleteRecordColumn())) {
      impossible.add("without the delete column '" + deletes + "', deleted rows would come back");
    } else if (deletes == null && old.columns().contains(next.upsert().getDeleteRecordColumn())) {
      impossible.add(
          "'"
              + next.upsert().getDeleteRecordColumn()
              + "' has deleted nothing so far, so rows hold what came before their deletes");
    }
    if (old.state().isPresent() && next.state().isEmpty()) {
      doubtful.add("without a state column, the rows' event ids and fences are lost");
    }
    Set<String> stale =
        Sets.difference(withOtherTransform(old, next), recomputed(old, next).keySet());
    stale.forEach(
        column ->
            doubtful.add(
                "'"
                    + column
                    + "' has another ingestion transform, whose input stored rows do not have"));
    if (old.isPartial() && old.metadataTtl() > 0) {
      doubtful.add("metadataTTL can give a key several rows, and only the newest is kept");
    }
    MergePlan before = old.planInEffect();
    MergePlan after = next.planInEffect();
    for (String column :
        Sets.intersection(Set.copyOf(old.shownColumns()), Set.copyOf(next.shownColumns()))) {
      boolean accumulated = accumulates(old, before, column);
      boolean accumulates = accumulates(next, after, column);
      boolean isDerived = RuleWords.isDerived(after, column);
      if ((accumulated != accumulates && !isDerived)
          || (accumulates && !kindOf(before, column).equals(kindOf(after, column)))) {
        doubtful.add(
            "'"
                + column
                + "' was merged by "
                + before.ruleOf(column)
                + ", and stored rows cannot tell what "
                + after.ruleOf(column)
                + " would have given");
      }
    }
  }

  /** The stored columns that the two tables compute differently from an event. */
  static Set<String> withOtherTransform(TableDefinition old, TableDefinition next) {
    Map<String, String> before = IngestedColumns.transformsOf(old);
    Map<String, String> after = IngestedColumns.transformsOf(next);
    return old.columns().stream()
        .filter(
            column ->
                next.columns().contains(column)
                    && !Objects.equals(before.get(column), after.get(column)))
        .collect(Collectors.toSet());
  }

  /** The new columns that stored ones give and, where a row is one event, the changed ones. */
  static Map<String, Expression> recomputed(TableDefinition old, TableDefinition next) {
    Set<String> changed = old.isPartial() ? Set.of() : withOtherTransform(old, next);
    MergePlan plan = next.planInEffect();
    Map<String, Expression> columns = new LinkedHashMap<>();
    IngestedColumns.of(next)
        .forEach(
            (column, expression) -> {
              Set<String> inputs = expression.identifiers();
              boolean isDue =
                  !old.columns().contains(column)
                      || changed.contains(column)
                      || (!old.isPartial() && inputs.stream().anyMatch(columns::containsKey));
              if (isDue
                  && !accumulates(next, plan, column)
                  && !RuleWords.isDerived(plan, column)
                  && inputs.stream()
                      .allMatch(
                          input ->
                              (old.columns().contains(input)
                                      && !accumulates(old, old.planInEffect(), input))
                                  || columns.containsKey(input))) {
                columns.put(column, expression);
              }
            });
    return columns;
  }

  private static boolean accumulates(TableDefinition table, MergePlan plan, String column) {
    return table.isPartial()
        && !Overwrites.replaces(plan, column)
        && !table.keyColumns().contains(column)
        && !table.comparisonColumns().contains(column)
        && !column.equals(table.upsert().getDeleteRecordColumn());
  }

  /** A rule by event time carries on from the one that it stands in for. */
  private static String kindOf(MergePlan plan, String column) {
    String rule = RuleWords.nameOf(plan, column);
    return Map.of("earliest", "ignore", "latest", "append").getOrDefault(rule, rule);
  }
}
