package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.entry;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.config.table.UpsertConfig.Strategy;
import org.apache.pinot.spi.config.table.ingestion.IngestionConfig;
import org.apache.pinot.spi.config.table.ingestion.ParallelSegmentConsumptionPolicy;
import org.apache.pinot.spi.config.table.ingestion.StreamIngestionConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static final String COLUMNS =
      "amount LONG, name STRING, tags STRING[], nums INT[], e STRING, v LONG, w LONG, late BOOLEAN,"
          + " state BYTES";
  private static final String IDS = "eventId.column=e;stateColumn=state";

  private static TestTable table(String settings) {
    return new TestTable(COLUMNS, settings.isEmpty() ? new String[0] : settings.split(";"))
        .withRawState();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      value = {
        "lateEvent=merge # no such setting. The nearest is 'lateEvents'",
        "marge.amount=max # The nearest is 'merge.amount'",
        "indx.maxMemory=1G # The nearest is 'index.maxMemory'",
        "rocksdb.blockcache=1 # Remove it, or use one of",
        "lateEvents=yes # Use skip or merge",
        "lateEvents=merge;LATEEVENTS=skip # given twice",
        "mergeIf= # has no value",
        "maxArrayLength=0 # whole number",
        "merge.amount=incremnt # no rule 'incremnt'. The nearest is 'increment'",
        "merge.amount=zzz # Use one of append, bitmap_union",
        "merge.amount=max( # is not a rule",
        "merge.amount=expr(1) # expr: <expression>",
        "merge.amuont=max # no column 'amuont'. The nearest is 'amount'",
        "merge.tags=append(limt=3) # no option 'limt'. The nearest is 'limit'",
        "merge.tags=append(3) # name(option=value",
        "merge.tags=append(limit=0) # from 1 up",
        "merge.tags=union(limit=1001) # from 1 to 1000",
        "merge.tags=append(limit=1, limit=2) # given twice",
        "merge.name=overwrite(limit=1) # no option 'limit'",
        "merge.name=concat(separator=, distinct=true) # single quotes",
        "merge.name=concat(distinct=maybe) # true or false",
        "merge.name=json_upsert # json_upsert(key=sku)",
        "merge.name=increment # 'name' is STRING",
        "merge.nums=max # 'nums' is multi-value INT",
        "merge.amount=union # needs a multi-value column",
        "merge.id=max # primary key column",
        "merge.ts=max # comparison column",
        "transform.gone=true # delete column",
        "merge.amount=max;merge.AMOUNT=min # already decided by",
        "merge.amount=max;transform.amount=v # already decided by transform.amount",
        "transform.amount=amount + 1 # refers to itself (amount -> amount)",
        "transform.v=w;transform.w=amount;transform.amount=v # (amount -> v -> w -> amount)",
        "transform.amount=prev.v # not prev",
        "transform.name=lowr(e) # no function 'lowr'. The nearest is 'lower'",
        "transform.amount=now() # would differ between replicas",
        "transform.amount=tags # gives STRING_ARRAY",
        "mergeIf=prev.nme = 'a' # The nearest is 'name'",
        "mergeIf=amount # not true or false",
        "mergeIf=name > 1 # compares STRING with INT",
        "sequence.v=amount;sequence.w=amount # already decided by sequence.v",
        "sequence.v=w;sequence.w=amount # already decided by sequence.w",
        "sequence.v=ts # comparison column",
        "sequence.v=, # names no column",
        "sequence.tags=amount # cannot be a version",
        "sequence.v=amount;merge.v=max # already decided by sequence.v",
        "sequence.v=amount;transform.amount=w # already decided by transform.amount",
        "eventId.column=e # stateColumn is missing",
        "eventId.keep=5;stateColumn=state # eventId.column is missing",
        "EVENTID.SEENCOLUMN=tags # name a new raw BYTES column in stateColumn",
        "eventId.column=id;stateColumn=state # primary key",
        "sequence.v,nope=name # nope",
        "sequence.v,w=name;sequence.w=amount # already decided by sequence.v,w",
        "clearListColumn=name # single value",
        IDS + ";transform.e=name # derived after the merge",
        IDS + ";merge.state=max # already decided by stateColumn",
        "clearListColumn=nums # multi-value STRING"
      })
  void aMistakeComesWithItsCauseAndRemedy(String settings, String expected) {
    assertThat(table(settings).problems()).singleElement().asString().contains(expected);
  }

  @Test
  void allMistakesAreReportedTogether() {
    assertThat(table("typo=1;merge.nope=maxx;transform.v=lowr(x) + y;lateEvents=no").problems())
        .hasSize(7);
  }

  @Test
  void theOutOfOrderColumnBelongsToPinot() {
    TestTable table = table("merge.late=bool_or;transform.name=late;lateEvents=merge");
    table.upsert.setOutOfOrderRecordColumn("late");
    table.upsert.setDropOutOfOrderRecord(true);
    assertThat(table.problems()).hasSize(4);
  }

  @Test
  void aFullTableTakesOnlyTheIndexSettings() {
    TestTable table = table("INDEX.maxMemory=1G;index.anything=");
    table.upsert.setMode(UpsertConfig.Mode.FULL);
    assertThat(table.plan().usesKitSettings()).isFalse();
    TestTable merging = table("merge.amount=max;lateEvents=skip");
    merging.upsert.setMode(UpsertConfig.Mode.FULL);
    assertThat(merging.problems()).hasSize(2).allMatch(problem -> problem.contains("FULL table"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lateEvents=merge", "mergeIf=true", IDS})
  void featuresThatCopyRowsNeedThemRemembered(String settings) {
    TestTable forgetful = table(settings);
    forgetful.upsert.setMetadataTTL(10);
    assertThat(forgetful.problems()).isNotEmpty().allMatch(each -> each.contains("metadataTTL"));
  }

  @ParameterizedTest
  @CsvSource({
    ",false,false,true",
    ",true,false,false",
    ",false,true,false",
    "DISALLOW_ALWAYS,true,true,true",
    "ALLOW_DURING_DOWNLOAD_ONLY,false,false,false"
  })
  void compactionNeedsConsumptionToWaitForTheCommit(
      ParallelSegmentConsumptionPolicy policy, boolean pauseless, boolean server, boolean runs) {
    TestTable table = table("");
    table.upsert.setEnableCommitTimeCompaction(true);
    StreamIngestionConfig stream = new StreamIngestionConfig(List.of());
    stream.setParallelSegmentConsumptionPolicy(policy);
    stream.setPauselessConsumptionEnabled(pauseless);
    table.config.setIngestionConfig(new IngestionConfig());
    table.config.getIngestionConfig().setStreamIngestionConfig(stream);
    InvalidSettingsException refusal =
        catchThrowableOfType(
            InvalidSettingsException.class, () -> MergePlan.of(table.config, table.schema, server));
    assertThat(refusal == null).isEqualTo(runs);
  }

  @Test
  void aDefaultMustNotPassForAValue() {
    TestTable table =
        table("clearListColumn=tags;sequence.v=name;merge.amount=min;merge.w=increment");
    table.schema.setEnableColumnBasedNullHandling(true);
    table.schema.getAllFieldSpecs().forEach(field -> field.setNullable(false));
    table.schema.getFieldSpecFor("w").setDefaultNullValue(0L);
    assertThat(table.problems()).hasSize(3).allMatch(each -> each.contains("cannot be NULL"));
  }

  @Test
  void aNameThatTwoColumnsShareMustBeExact() {
    assertThat(new TestTable("ab INT, AB INT", "merge.AB=max").problems()).isEmpty();
    assertThat(new TestTable("ab INT, AB INT", "merge.Ab=max").problems())
        .singleElement()
        .asString()
        .contains("could be any of AB,ab");
  }

  @Test
  void strategiesThatDoNotFitStartWithAWarningAsTheyDoOnPinot() {
    TestTable table = new TestTable("n INT, name STRING, nums INT[]");
    table.upsert.setDefaultPartialUpsertStrategy(Strategy.INCREMENT);
    table.upsert.setPartialUpsertStrategies(Map.of("nums", Strategy.MAX, "absent", Strategy.MIN));
    table.send("ts", 1, "n", 1, "name", "a", "nums", List.of(1));
    table.send("ts", 2, "n", 1, "name", "b");
    table.refused("ts", 3, "nums", List.of(2));
    assertThat(table.plain(table.row)).contains(entry("n", 2), entry("name", "b"));
    assertThat(table.plan().warnings().toString()).contains("'name' is STRING", "'nums' is multi");
  }

  @Test
  void aSettingWinsOverAStrategyAndThePlanSaysSo() {
    TestTable table = table("merge.amount=min;sequence.v=name;transform.w=amount+1");
    table.upsert.setPartialUpsertStrategies(Map.of("amount", Strategy.MAX, "nums", Strategy.UNION));
    assertThat(Stream.of("amount", "nums", "name", "w", "id", "later").map(table.plan()::ruleOf))
        .containsExactly(
            "min",
            "union",
            "overwrite, following v",
            "transform: plus(amount,1)",
            "primary key column",
            "overwrite");
  }

  @Test
  void warningsNameUnboundedArraysAndUnguardedCounters() {
    assertThat(table("merge.nums=union;merge.amount=increment").plan().warnings())
        .extracting(SettingProblem::setting)
        .containsExactlyInAnyOrder("merge.nums", "merge.amount");
    assertThat(table(IDS + ";merge.nums=append(limit=5);merge.amount=increment").plan().warnings())
        .isEmpty();
  }

  @Test
  void spellingChangesNeitherThePlanNorItsFingerprint() {
    MergePlan clean =
        table(
                "merge.name=concat(separator=|,distinct=true);merge.amount=force_overwrite;"
                    + "sequence.v=amount,name;mergeIf=prev.e<>'x';lateEvents=merge")
            .plan();
    MergePlan messy =
        table(
                " LATE_EVENTS = Merge ;mergeif=PREV.E  != 'x'\r\n;Sequence. V=NAME ,\n amount,;"
                    + "MERGE.Amount= ForceOverwrite ;index.spillDir=/x;maxArrayLength=1000;"
                    + "merge.name=Concat ( DISTINCT = True , separator = '|' )")
            .plan();
    assertThat(messy.describe()).isEqualTo(clean.describe()).doesNotContain("\n");
    assertThat(messy.fingerprint()).isEqualTo(clean.fingerprint()).isBetween(0L, 1L << 53);
  }

  @Test
  void differentPlansDifferInFingerprintAndAWiderSchemaDoesNot() {
    assertThat(
            Stream.of("", "merge.v=max", "merge.w=max", "mergeIf=e='a'", "mergeIf=e='A'", IDS)
                .map(settings -> table(settings).plan().fingerprint()))
        .doesNotHaveDuplicates();
    assertThat(new TestTable("v LONG", "merge.v=max").plan().fingerprint())
        .isEqualTo(table("merge.v=max").plan().fingerprint());
  }
}
