package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InputFormatsTest {
  private static final String CLEAN =
      "order_id,updated_at,rate,on,tags,status\n"
          + "Å,1767261600000,1.5,true,\"[1,2]\",\"a, b\"\n"
          + "B,1767261600001,,false,3,\n";

  @TempDir Path directory;

  private Tool replay(String name, byte[] content, Object... options) throws IOException {
    new TestTable()
        .column("rate", "DOUBLE")
        .column("on", "BOOLEAN")
        .column("tags", "INT[]")
        .column("cost", "BIG_DECIMAL")
        .save(directory);
    Path file = Files.write(directory.resolve(name), content);
    return Tool.run(
        Stream.concat(
                Stream.of("replay", directory, "--events", file, "--format", "json"),
                Stream.of(options))
            .toArray());
  }

  private Tool replay(String name, String content, Object... options) throws IOException {
    return replay(name, content.getBytes(StandardCharsets.UTF_8), options);
  }

  private String rowsFromJson() throws IOException {
    return replay(
            "e.json",
            TestTable.event("Å", 0, "'rate':1.5,'on':true,'tags':[1,2],'status':'a, b'")
                + TestTable.event("B", 0, "'on':false,'tags':[3]").replace("600000", "600001"))
        .out();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        CLEAN,
        "\ufeff;;;\r\n"
            + "Order_ID; Updated_At ;rate;on;tags;status;\r\n"
            + ";;;;;;\r\n"
            + "Å;1767261600000;1,5;TRUE;\"1;2\";a, b;\r\n\r\n"
            + "B; 1767261600001;;FALSE;3;;\r\n"
            + ";;;;;;\r\n",
        "sep=|\n"
            + "order_id|updated_at|rate|on|tags|status\n"
            + "Å|1767261600000.00|1.5|1|1.0;2E+0|a, b\n"
            + "B|1767261600001||0|3|",
        "order_id\tupdated_at\trate\ton\ttags\tstatus\r"
            + "Å\t1767261600000\t1.5\ttrue\t1;2\ta, b\r"
            + "B\t1767261600001\t\tfalse\t3\t\r"
      })
  void csvAsSpreadsheetsSaveItReadsLikeJson(String text) throws IOException {
    Tool run = replay("events.CSV", text);

    assertThat(run.status()).as(run.err()).isZero();
    assertThat(run.out()).contains("a, b").isEqualTo(rowsFromJson());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "order_id;rate/A;1/B;1,500 | line 3: rate: '1,500' has a mark",
        "order_id;paid/A;1.200 | for thousands",
        "order_id,paid/A,N-A | not a whole number",
        "Report,/A,1 | names no column",
        "order_id,updated_at/A,01.02.2026 | its day or its month first",
        "order_id,updated_at/A,30 Feb 2026 | is no date",
        "order_id;on/A;WAHR | neither true nor false",
        "order_id;updated_at/A;1,76726E+12 | rounded by a spreadsheet",
        "order_id,status/A,a,b | put quotes around",
        "order_id,status/A | the header has 2",
        "order_id,ORDER_ID/A,B | twice",
        "order_id,status;rate/A,b;1 | more than one of comma",
        "order_id,status/A,\"open | EOF"
      })
  void csvThatIsAmbiguousOrDamagedNamesTheCause(String text, String message) throws IOException {
    Tool run = replay("events.csv", text.replace('/', '\n'));

    assertThat(run.status()).isIn(1, 2);
    assertThat(run.err()).contains(message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"windows-1252", "UTF-16"})
  void csvInAnotherEncodingNamesTheCause(String charset) throws IOException {
    assertThat(replay("events.csv", CLEAN.getBytes(charset)).err()).contains("save it as UTF-8");
  }

  @Test
  void onlyTheExtensionOrTheOptionNamesTheFormat() throws IOException {
    assertThat(replay("events.txt", CLEAN).err()).contains("bad JSON");
    assertThat(replay("events.txt", CLEAN, "--input-format", "CSV").out())
        .isEqualTo(rowsFromJson());
  }

  private static byte[] avro(CodecFactory codec) throws IOException {
    org.apache.avro.Schema schema =
        new org.apache.avro.Schema.Parser()
            .parse(
                """
                {"type": "record", "name": "e", "fields": [
                  {"name": "order_id", "type": "string"},
                  {"name": "updated_at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
                  {"name": "tags", "type": {"type": "array", "items": "int"}},
                  {"name": "status", "type": ["null", "string"]},
                  {"name": "cost", "type": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}}]}
                """);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataFileWriter<Object> writer =
        new DataFileWriter<>(new GenericDatumWriter<>()).setCodec(codec).create(schema, bytes)) {
      for (String key : List.of("A", "B")) {
        writer.append(
            new GenericRecordBuilder(schema)
                .set("order_id", key)
                .set("updated_at", 1_767_261_600_000L)
                .set("tags", List.of(1, 2))
                .set("status", null)
                .set("cost", ByteBuffer.wrap(new byte[] {1, 1}))
                .build());
        writer.sync();
      }
    }
    return bytes.toByteArray();
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate", "snappy", "zstandard"})
  void avroReadsLikeJson(String codec) throws IOException {
    String fields = "'tags':[1,2],'cost':'2.57'";

    assertThat(replay("events.avro", avro(CodecFactory.fromString(codec))).out())
        .contains("2.57")
        .isEqualTo(
            replay("e.json", TestTable.event("A", 0, fields) + TestTable.event("B", 0, fields))
                .out());
  }

  @Test
  void avroThatIsCutOffOrIsNoneIsAnError() throws IOException {
    byte[] whole = avro(CodecFactory.nullCodec());
    for (int missing : new int[] {1, 16, 20, 30}) {
      Tool run = replay("events.avro", Arrays.copyOf(whole, whole.length - missing));
      assertThat(run.status()).as("%d: %s", missing, run).isEqualTo(2);
    }
    assertThat(replay("events.avro", CLEAN).err()).contains("Not an Avro data file");
  }

  private static String envelope(int partition, String payload) {
    return "{\"partition\":%d,\"offset\":1,\"payload\":%s}\n"
        .formatted(partition, JsonText.write(payload));
  }

  @Test
  void aKcatDumpIsUnwrappedAndItsScatteredKeysAreReported() throws IOException {
    String dump =
        envelope(0, TestTable.event("A", 0, "'paid':1"))
            + envelope(1, TestTable.event("B", 0, "'paid':2"))
            + envelope(1, null);
    Tool sound = replay("dump.json", dump, "--input-format", "kcat");
    Tool scattered = replay("dump.kcat", dump + envelope(1, TestTable.event("A", 1, "'paid':3")));

    assertThat(sound.status()).isZero();
    assertThat(sound.err())
        .contains("2 events", "1 tombstone skipped", "2 keys")
        .doesNotContain("does not read");
    assertThat(scattered.status()).isOne();
    assertThat(scattered.err())
        .contains("keys in more than one partition: 1", "\"A\": partitions 0, 1");
  }

  @Test
  void aKcatDumpFillsTheColumnsThatAServerTakesFromTheRecord() throws IOException {
    TestTable table = new TestTable();
    table.upsert.remove("enableCommitTimeCompaction");
    table
        .column("__key", "STRING")
        .column("__metadata$offset", "LONG")
        .column("__metadata$partition", "INT")
        .column("__metadata$recordTimestamp", "LONG")
        .column("__header$op", "BYTES")
        .save(directory);
    Path dump =
        Files.writeString(
            directory.resolve("dump.kcat"),
            "{\"partition\":3,\"offset\":9007199254740993,\"ts\":17,\"headers\":[\"op\",\"u\"],\"key\":\"k\",\"payload\":%s}"
                .formatted(JsonText.write(TestTable.event("A", 0, "'paid':1"))));
    String query =
        "SELECT __key, __metadata$offset, __metadata$partition, __metadata$recordTimestamp,"
            + " __header$op FROM orders";

    Tool run = Tool.run("replay", directory, "--events", dump, "--query", query, "--format", "csv");

    assertThat(run.out()).as(run.err()).contains("k,9007199254740993,3,17,75");
  }

  @Test
  void aRunInWhichNoEventHasAKeyIsAnError() throws IOException {
    Tool wrapped = replay("dump.json", envelope(0, TestTable.event("A", 0, "'paid':1")));

    assertThat(wrapped.status()).isEqualTo(2);
    assertThat(wrapped.out()).isEmpty();
    assertThat(wrapped.err()).contains("--input-format kcat");
    assertThat(replay("e.json", "{\"id\": 1}").err())
        .contains("no event has a value for the key (order_id)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"null\n%s", "[null, %s]"})
  void aNullIsATombstone(String layout) throws IOException {
    Tool run = replay("e.json", layout.formatted(TestTable.event("A", 0, "'paid':1")));

    assertThat(run.status()).isZero();
    assertThat(run.err()).contains("1 event: 0 refused", "1 tombstone skipped");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2026-01-31",
        "2026/01/31",
        "31 Jan 2026",
        "31-JAN-2026",
        "January 31, 2026",
        "31.01.2026",
        "1/31/2026 12:00 AM",
        "2026-01-31 00:00:00.000",
        "2026-01-31T01:00:00+01:00",
        "2026-01-30 19:00 -0500",
        "2026-01-31T00:00:00Z",
        "2026-01-31 0:00 UTC"
      })
  void aDateThatCanMeanOneThingIsReadUnderATitle(String date) throws IOException {
    Tool run =
        replay(
            "events.csv",
            "Orders; January, \"final\n\nSaved 1.2.2026,\norder_id,updated_at\nA,\""
                + date
                + "\"\n");

    assertThat(run.status()).as(run.err()).isZero();
    assertThat(run.out())
        .isEqualTo(replay("events.csv", "order_id,updated_at\nA,1769817600000\n").out());
  }

  @Test
  void filesAndFoldersOfAnyFormatAreReadInTurn() throws IOException {
    Path day = Files.createDirectories(directory.resolve("history").resolve("day=1"));
    Files.writeString(day.resolve("_SUCCESS"), "no event");
    Files.writeString(day.resolve("empty.csv"), "");
    Path packed = day.resolve("part.CSV.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
      out.write(CLEAN.getBytes(StandardCharsets.UTF_8));
    }
    String first = TestTable.event("B", 0, "'status':'replaced'");

    assertThat(replay("first.json", first, "--events", day.getParent()).out())
        .isEqualTo(rowsFromJson());

    byte[] whole = Files.readAllBytes(packed);
    Files.write(packed, Arrays.copyOf(whole, whole.length - 20));
    Tool cut = replay("first.json", first, "--events", day.getParent());
    assertThat(cut.status()).isEqualTo(2);
    assertThat(cut.err()).contains("cannot read", "part.CSV.gz");
  }
}
