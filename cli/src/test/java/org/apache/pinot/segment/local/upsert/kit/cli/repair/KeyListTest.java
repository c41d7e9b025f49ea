package org.apache.pinot.segment.local.upsert.kit.cli.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.RowForm;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableFiles;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyListTest {
  @TempDir Path directory;

  private KeyList read(String name, String text) throws IOException {
    RowForm form =
        new RowForm(
            TableFiles.in(Path.of(System.getProperty("kit.root"), "examples", "orders"))
                .read(PinotRelease.running())
                .get(0));
    return new KeyList(Files.writeString(directory.resolve(name), text), form);
  }

  @Test
  void anyWayToWriteThemGivesTheSameKeysAsValues() throws IOException {
    List<KeyList> lists =
        List.of(
            read("plain.txt", "a,1\nit's\n"),
            read("windows.csv", "\uFEFF\"a,1\"\r\n\r\n it's \r\nit's"),
            read("sheet.csv", "To delete\nnote;ORDER_ID\nx;a,1\n;\ny;it's\n"),
            read("events.jsonl", "{\"order_id\":\"a,1\"}\n{\"order_id\":\"it's\",\"paid\":1}"));

    assertThat(lists)
        .allSatisfy(
            keys ->
                assertThat(keys.conditions()).containsExactly("\"order_id\" IN ('a,1', 'it''s')"));
  }

  @Test
  void aLineWithoutAKeyIsNamed() {
    assertThatThrownBy(() -> read("keys.jsonl", "{\"order_id\":\"a\"}\n{\"id\":\"b\"}"))
        .hasMessageEndingWith("line 2: it has no order_id");
  }
}
