package org.apache.pinot.segment.local.upsert.kit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.input.InfiniteCircularInputStream;
import org.apache.pinot.segment.local.upsert.kit.cli.input.EventReader;
import org.apache.pinot.segment.local.upsert.kit.cli.input.InputEvent;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventReaderTest {
  private static final String FIRST = "{\"id\":\"Bjørn\"}";
  private static final String SECOND = "{\"id\":\"千尋\"}";

  private static List<InputEvent> read(InputStream in) {
    List<InputEvent> events = new ArrayList<>();
    EventReader.read(in, "input", events::add);
    return events;
  }

  private static List<InputEvent> read(byte[] bytes) {
    return read(new ByteArrayInputStream(bytes));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "%s\n%s\n",
        "%s\n%s",
        "\ufeff%s\r\n%s\r\n",
        "%s\r%s\r",
        "\n\n %s \n\t\n%s\n\n",
        "[%s,%s]",
        "\ufeff\r\n[\r\n  %s,\r\n  %s\r\n]\r\n",
        "[%s]\n[%s]\n"
      })
  void eventsReadTheSameHoweverTheyAreSaved(String layout) {
    assertThat(read(layout.formatted(FIRST, SECOND).getBytes(UTF_8)))
        .extracting(event -> event.fields().get("id"))
        .containsExactly("Bjørn", "千尋");
  }

  @Test
  void readsPrettyPrintedObjectsAndUtf16() {
    assertThat(read("{\n \"id\": 1\n}\n{\n \"id\": 2\n}".getBytes(UTF_8)))
        .extracting(InputEvent::line)
        .containsExactly(1L, 4L);
    assertThat(read(("\ufeff" + FIRST + "\r\n" + SECOND).getBytes(StandardCharsets.UTF_16LE)))
        .extracting(event -> event.fields().get("id"))
        .containsExactly("Bjørn", "千尋");
  }

  @Test
  void lineNumbersHoldAcrossBlocksAndLineEnds() {
    List<InputEvent> events = read((FIRST + "\r\n\r\n").repeat(20_000).getBytes(UTF_8));
    assertThat(events).hasSize(20_000).allMatch(event -> event.unreadable() == null);
    assertThat(events.get(19_999).line()).isEqualTo(39_999);
  }

  @Test
  void aLineInAnotherEncodingNamesTheCause() {
    assertThat(read((FIRST + "\n{}").getBytes(StandardCharsets.ISO_8859_1)))
        .extracting(InputEvent::unreadable)
        .containsExactly("bad JSON: the text is not UTF-8; save it as UTF-8", null);
  }

  @Test
  void nestingPastTheLimitIsRefused() {
    assertThat(read(("{\"a\":" + "[".repeat(100_000)).getBytes(UTF_8)).get(0).unreadable())
        .contains("nesting depth", "1000");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"a\":[", "[{\"a\":["})
  void anEndlessEventIsRefusedAtTheLimit(String start) {
    InputStream endless =
        new SequenceInputStream(
            new ByteArrayInputStream(start.getBytes(UTF_8)),
            new InfiniteCircularInputStream(new byte[] {' '}));
    assertThatThrownBy(() -> read(endless)).hasMessageContainingAll("line 1", "16.0 MiB");
  }

  @Test
  void aBrokenArrayStopsAtItsLine() {
    assertThatThrownBy(() -> read(("[\n" + FIRST + ",\n{oops}]").getBytes(UTF_8)))
        .isInstanceOf(Mistake.class)
        .hasMessageContaining("line 3");
  }
}
