package org.apache.pinot.segment.local.upsert.kit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Parquet and ORC files, written by their own libraries, give the rows of the same JSON. */
class ColumnarInputTest {
  private static final long TIME = 1_767_261_600_123L;
  private static final String JSON =
      """
      {"order_id":"é","updated_at":1767261600123,"paid":5,"exact":"12.50","tags":["a","b"],"detail":{"n":1},"day":1767225600000}
      {"order_id":"b","updated_at":1767261600123}
      """;

  @TempDir Path directory;

  private Tool replay(Path events) {
    return Tool.run(
        "replay",
        new TestTable()
            .column("exact", "BIG_DECIMAL")
            .column("tags", "STRING[]")
            .column("detail", "JSON")
            .column("day", "TIMESTAMP")
            .save(directory),
        "--events",
        events,
        "--format",
        "json");
  }

  private void assertSameAsJson(Path file) throws IOException {
    String expected = replay(Files.writeString(directory.resolve("same.jsonl"), JSON)).out();
    Path packed = directory.resolve(file.getFileName() + ".gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
      Files.copy(file, out);
    }

    assertThat(List.of(replay(file), replay(packed)))
        .allSatisfy(
            run -> assertThat(run.out()).as(run.err()).contains("12.5").isEqualTo(expected));
    byte[] bytes = Files.readAllBytes(file);
    Tool cut = replay(Files.write(file, Arrays.copyOf(bytes, bytes.length - 20)));
    assertThat(cut.status()).isEqualTo(2);
    assertThat(cut.err()).contains("cannot read " + file);
  }

  @ParameterizedTest
  @EnumSource(names = {"SNAPPY", "GZIP", "ZSTD"})
  void parquet(CompressionCodecName codec) throws IOException {
    MessageType type =
        MessageTypeParser.parseMessageType(
            """
            message m { required binary order_id (STRING); required int64 updated_at (TIMESTAMP(MICROS,true)); optional int32 paid;
              optional int64 exact (DECIMAL(10,2)); optional int32 day (DATE); optional group detail { optional int32 n; }
              optional group tags (LIST) { repeated group list { optional binary element (STRING); } } }
            """);
    Path file = directory.resolve("events.parquet");
    try (ParquetWriter<Group> out =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withType(type)
            .withCompressionCodec(codec)
            .build()) {
      Group row =
          new SimpleGroup(type)
              .append("order_id", "é")
              .append("updated_at", TIME * 1000)
              .append("paid", 5)
              .append("exact", 1250L)
              .append("day", 20454);
      row.addGroup("detail").append("n", 1);
      Group tags = row.addGroup("tags");
      List.of("a", "b").forEach(tag -> tags.addGroup(0).append("element", tag));
      out.write(row);
      out.write(new SimpleGroup(type).append("order_id", "b").append("updated_at", TIME * 1000));
    }

    assertSameAsJson(file);
  }

  @Test
  void orc() throws IOException {
    TypeDescription type =
        TypeDescription.fromString(
            "struct<order_id:string,updated_at:timestamp,paid:int,exact:decimal(10,2),day:date,detail:struct<n:int>,tags:array<string>>");
    VectorizedRowBatch rows = type.createRowBatch();
    rows.size = 2;
    for (int row = 0; row < 2; row++) {
      ((BytesColumnVector) rows.cols[0])
          .setVal(row, List.of("é", "b").get(row).getBytes(StandardCharsets.UTF_8));
      ((TimestampColumnVector) rows.cols[1]).set(row, new Timestamp(TIME));
    }
    ((LongColumnVector) rows.cols[2]).vector[0] = 5;
    ((DecimalColumnVector) rows.cols[3]).set(0, HiveDecimal.create("12.5"));
    ((LongColumnVector) rows.cols[4]).vector[0] = 20454;
    ((LongColumnVector) ((StructColumnVector) rows.cols[5]).fields[0]).vector[0] = 1;
    ListColumnVector tags = (ListColumnVector) rows.cols[6];
    tags.lengths[0] = 2;
    ((BytesColumnVector) tags.child).setVal(0, new byte[] {'a'});
    ((BytesColumnVector) tags.child).setVal(1, new byte[] {'b'});
    Arrays.stream(rows.cols)
        .skip(2)
        .forEach(
            column -> {
              column.noNulls = false;
              column.isNull[1] = true;
            });
    Path file = directory.resolve("events.orc");
    try (Writer out =
        OrcFile.createWriter(
            new org.apache.hadoop.fs.Path(file.toUri()),
            OrcFile.writerOptions(new Configuration()).setSchema(type).useUTCTimestamp(true))) {
      out.addRowBatch(rows);
    }

    assertSameAsJson(file);
  }
}
