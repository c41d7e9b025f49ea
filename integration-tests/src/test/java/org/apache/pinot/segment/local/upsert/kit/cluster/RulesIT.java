package org.apache.pinot.segment.local.upsert.kit.cluster;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.pinot.common.utils.RoaringBitmapUtils;
import org.apache.pinot.core.function.scalar.SketchFunctions;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Events;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Json;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Merging;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Server;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Table;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.TableSpec;
import org.apache.pinot.segment.local.upsert.kit.cluster.harness.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** Every rule, row setting and kind of expression, against the relocated libraries of pinot-all. */
class RulesIT extends ClusterSuite {
  private static final String RULE_MERGER =
      "org.apache.pinot.segment.local.upsert.kit.merge.RuleMerger";

  // Rule | column type | the values of three events | how to read the column | what it then holds
  private static final String RULES =
      """
      overwrite | STRING | ["a", "b", null] | %s | b
      force_overwrite | STRING | ["a", "b", null] | %s | null
      ignore | STRING | ["a", "b", "c"] | %s | a
      increment | BIG_DECIMAL | ["1.5", "2.25", "1"] | %s | 4.75
      product | LONG | [2, 3, 4] | %s | 24
      max | BYTES | ["01", "ff", "02"] | %s | ff
      min | STRING | ["m", "c", "x"] | %s | c
      bool_and | BOOLEAN | [true, false, true] | %s | false
      bool_or | BOOLEAN | [false, true, false] | %s | true
      append | INT[] | [[1], [2], [1]] | %s | [1,2,1]
      append(limit=2) | INT[] | [[1], [2], [1]] | %s | [2,1]
      union | STRING[] | [["b"], ["a"], ["b"]] | %s | ["a","b"]
      union(limit=2) | LONG[] | [[1], [2], [3]] | %s | [2,3]
      concat(separator='; ', distinct=true) | STRING | ["a", "b", "a"] | %s | a; b
      json_patch | JSON | [{"a": 1, "b": 2}, {"a": null}, {"c": 3}] | %s | {"b":2,"c":3}
      json_upsert(key=k) | STRING | ["[{\\"k\\":1}]", "[{\\"k\\":2}]", "[{\\"k\\":1,\\"n\\":5}]"] | %s | [{"k":1,"n":5},{"k":2}]
      map_merge | MAP | [{"a": 1, "b": 2}, {"b": 30}, {"c": 400}] | %1$s['a'] + %1$s['b'] + %1$s['c'] | 431.0
      expr: prev.%s * 10 + %<s | LONG | [1, 2, 3] | %s | 123
      """;

  // Expression over amount = 7, name = 'Ada' and a NULL event_id | column type | result
  private static final String TRANSFORMS =
      """
      amount + 9007199254740990 ; LONG ; 9007199254740997
      amount * 1.1 - 0.2 ; BIG_DECIMAL ; 7.5
      amount / 2 ; DOUBLE ; 3.5
      intDiv(amount, 2) + amount % 4 + abs(-1) + floor(1.5) + ceil(1.5) ; INT ; 10
      roundDecimal(amount / 3, 2) + truncate(1.99, 0) ; BIG_DECIMAL ; 3.33
      name != 'Bob' AND amount BETWEEN 7 AND 8 AND NOT amount < 3 ; BOOLEAN ; true
      name IN ('Bob', 'Eve') OR name NOT LIKE 'A%' ; BOOLEAN ; false
      event_id IS NULL AND name IS DISTINCT FROM event_id ; BOOLEAN ; true
      (event_id = 'x') IS NOT TRUE ; BOOLEAN ; true
      CASE WHEN amount > 5 THEN 'big' ELSE 'small' END ; STRING ; big
      coalesce(event_id, nullif(name, 'Ada'), 'none') ; STRING ; none
      least(amount, 3) + greatest(amount, 3) ; LONG ; 10
      upper(name) || '-' || CAST(amount AS STRING) ; STRING ; ADA-7
      ARRAY[amount, 1] ; LONG[] ; [7,1]
      toDateTime(ts, 'yyyy') ; STRING ; 2025
      jsonPathLong('{"a": [4, 5]}', '$.a[1]') ; LONG ; 5
      name ; JSON ; "Ada"
      length(event_id) ; INT ; null
      t0 - 9007199254740990 ; LONG ; 7
      """;

  /** The first event is committed before the others, so both kinds of segment are merged onto. */
  @Execution(CONCURRENT)
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyRuleGivesItsResult(boolean onKit) {
    Topic topic = topic(onKit ? "rules_kit" : "rules_merger");
    TableSpec spec = topic.table("all", Merging.PARTIAL).commitEvery(10);
    if (!onKit) {
      spec.onStock()
          .upsert("partialUpsertMergerClass", RULE_MERGER)
          .upsert("partialUpsertStrategies", null);
    }
    List<ObjectNode> events = List.of(event("k", 1), event("k", 2), event("k", 3));
    List<String> reads = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (String line : RULES.lines().toList()) {
      String[] fields = line.split(" \\| ");
      String column = "r" + reads.size();
      addRule(spec, column, fields[1], fields[0].formatted(column), events, Json.parse(fields[2]));
      reads.add(fields[3].formatted(column));
      expected.add(fields[4]);
    }
    addRule(
        spec,
        "bitmap",
        "BYTES",
        "bitmap_union",
        events,
        sets(n -> RoaringBitmapUtils.serialize(RoaringBitmap.bitmapOf(n, 9))));
    addRule(spec, "hll", "BYTES", "hll_union", events, sets(SketchFunctions::toHLL));
    spec.column("price", "LONG").column("version", "LONG").setting("sequence.version", "price");
    events.get(0).put("version", 1).put("price", 10);
    events.get(1).put("version", 3).put("price", 30);
    events.get(2).put("version", 2).put("price", 20);
    reads.add("price");
    expected.add("30");
    Table table = spec.create();

    send(topic, Collections.nCopies(9, event("filler", 0).put("deleted", true)));
    send(topic, events);

    table.awaitRows(String.join(", ", reads), Set.of(expected));
    assertThat(
            cluster.query(
                "SELECT DISTINCTCOUNTBITMAP(bitmap), DISTINCTCOUNTHLL(hll) FROM " + table))
        .containsExactly(List.of("4", "3"));
    assertThat(table.segments().committed()).hasSize(1);
    assertThat(cluster.servers())
        .allMatch(server -> server.runsOnKit(table.nameWithType()) == onKit);
  }

  @Execution(CONCURRENT)
  @Test
  void thetaSketchesMergeOrStopTheConsumerOnAJavaThatTheirLibraryRefuses() {
    Topic topic = topic("theta");
    TableSpec spec = topic.table("all", Merging.PARTIAL);
    List<ObjectNode> events = List.of(event("k", 1), event("k", 2), event("k", 3));
    addRule(spec, "theta", "BYTES", "theta_union", events, sets(SketchFunctions::toThetaSketch));
    Table table = spec.create();

    send(topic, events);

    if (cluster.servers().stream().anyMatch(ClusterSuite::readsThetaSketches)) {
      eventually(
          "the sketches are merged",
          () ->
              assertThat(cluster.count("SELECT DISTINCTCOUNTTHETASKETCH(theta) FROM " + table))
                  .isEqualTo(3));
    }
    for (Server server : cluster.servers()) {
      if (!readsThetaSketches(server)) {
        awaitStoppedConsumer(server, table, "Unsupported JDK Major Version");
      }
    }
  }

  private static void addRule(
      TableSpec spec,
      String column,
      String type,
      String rule,
      List<ObjectNode> events,
      JsonNode values) {
    if (type.equals("MAP")) {
      spec.schema()
          .withArray("complexFieldSpecs")
          .add(
              Json.object(
                  """
                  {"name": "%s", "dataType": "MAP", "fieldType": "COMPLEX", "childFieldSpecs": {
                    "key": {"name": "key", "dataType": "STRING", "fieldType": "DIMENSION"},
                    "value": {"name": "value", "dataType": "INT", "fieldType": "DIMENSION"}}}
                  """,
                  column));
      spec.set("/tableIndexConfig", "noDictionaryColumns", List.of(column));
    } else {
      spec.column(column, type);
    }
    spec.setting("merge." + column, rule);
    for (int i = 0; i < events.size(); i++) {
      events.get(i).set(column, values.get(i));
    }
  }

  private static JsonNode sets(IntFunction<byte[]> setOf) {
    return Json.of(IntStream.of(1, 2, 3).mapToObj(setOf).map(HexFormat.of()::formatHex).toList());
  }

  @Execution(CONCURRENT)
  @Test
  void everyKindOfExpressionDerivesItsColumn() {
    Topic topic = topic("expressions");
    TableSpec spec = topic.table("all", Merging.PARTIAL);
    List<String> columns = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (String line : TRANSFORMS.lines().toList()) {
      String[] fields = line.split(" ; ");
      String column = "t" + columns.size();
      spec.column(column, fields[1]).setting("transform." + column, fields[0]);
      columns.add(column);
      expected.add(fields[2]);
    }
    Table table = spec.create();

    send(
        topic,
        List.of(event("k", 1).put("amount", 3).put("name", "Ada"), event("k", 2).put("amount", 4)));

    table.awaitRows(String.join(", ", columns), Set.of(expected));
  }

  @Execution(CONCURRENT)
  @Test
  void rowSettingsApplyAndARefusedEventChangesNothing() {
    Topic topic = topic("row_settings");
    Table table =
        topic
            .table("all", Merging.RULES)
            .column("cleared", "STRING[]")
            .column("tags", "INT[]")
            .column("doc", "STRING")
            .setting("mergeIf", "coalesce(prev.name, '') != 'CLOSED'")
            .setting("unavailableValue", "?")
            .setting("clearListColumn", "cleared")
            .setting("maxArrayLength", "200")
            .setting("merge.tags", "append")
            .setting("merge.doc", "json_patch")
            .create();
    List<ObjectNode> events = new ArrayList<>();
    for (String key :
        List.of("late", "repeated", "unavailable", "cleared", "too long", "bad json", "overflow")) {
      events.add(event(key, 5).put("name", "first").put("amount", 1).put("event_id", "e1"));
    }
    events.add(event("late", 4).put("name", "older").put("amount", 2));
    events.add(event("repeated", 6).put("amount", 2).put("event_id", "e1"));
    events.add(event("unavailable", 6).put("name", "?").put("amount", 2));
    events.add(event("cleared", 6).set("cleared", Json.of(List.of("name"))));
    events.add(event("too long", 6).put("amount", 2).set("tags", Json.of(new int[150])));
    events.add(event("too long", 7).put("amount", 4).set("tags", Json.of(new int[150])));
    events.add(event("bad json", 6).put("amount", 2).put("doc", "{\"a\":"));
    events.add(event("overflow", 6).put("amount", Long.MAX_VALUE));
    events.add(event("closed", 5).put("name", "CLOSED").put("amount", 1));
    events.add(event("closed", 6).put("name", "open").put("amount", 2));
    events.add(event("last", 5).put("amount", 1));

    send(topic, events);

    table.awaitRows(
        "id, name, amount, derived",
        Set.of(
            List.of("late", "first", "3", "6"),
            List.of("repeated", "first", "1", "2"),
            List.of("unavailable", "first", "3", "6"),
            List.of("cleared", "null", "1", "2"),
            List.of("too long", "first", "3", "6"),
            List.of("bad json", "first", "1", "2"),
            List.of("overflow", "first", "1", "2"),
            List.of("closed", "CLOSED", "1", "2"),
            List.of("last", "null", "1", "2")));
    table.awaitError("overflow");
  }

  private static ObjectNode event(String key, long time) {
    return Json.object("{}").put("id", key).put("ts", Events.START + time);
  }

  private void send(Topic topic, List<ObjectNode> events) {
    cluster
        .kafka()
        .send(events.stream().map(event -> new ProducerRecord<>(topic.name(), event.toString())));
  }
}
