package org.apache.pinot.segment.local.upsert.kit.cli.input;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.spi.utils.JsonUtils;

/**
 * Streams events from JSON. With one object a line, a bad line costs only itself. In an array, or
 * with objects spread over lines, nothing tells where a broken event ends, so reading stops there.
 */
public final class EventReader {
  private static final int BLOCK = 1 << 16;

  /** An array, an opening brace alone on its line, or UTF-16, which Jackson reads by itself. */
  private static final Pattern DOCUMENT_START =
      Pattern.compile("\\s*(\\[\\s*([{\\]]|null)|\\{[ \\t]*[\\r\\n])|\\xff\\xfe|\\xfe\\xff");

  private final String source;
  private final ObjectMapper mapper;
  private final Predicate<LazyEvent> sink;

  private EventReader(String source, ObjectMapper mapper, Predicate<LazyEvent> sink) {
    this.mapper = mapper;
    this.source = source;
    this.sink = sink;
  }

  /** Hands the file's events to the sink, until it returns false. */
  public static void read(Path file, Predicate<InputEvent> sink) {
    read(file, JsonText.MAPPER, sink);
  }

  /** The same with every digit of each number, for rows that are no events. */
  public static void readExactly(Path file, Predicate<InputEvent> sink) {
    read(file, JsonText.EXACT, sink);
  }

  private static void read(Path file, ObjectMapper mapper, Predicate<InputEvent> sink) {
    try (InputStream in = Files.newInputStream(file)) {
      read(in, file.toString(), mapper, event -> sink.test(event.get()));
    } catch (IOException e) {
      throw Mistake.unreadable(file, e);
    }
  }

  public static void read(InputStream raw, String source, Predicate<InputEvent> sink) {
    readLazily(raw, source, event -> sink.test(event.get()));
  }

  static void readLazily(InputStream raw, String source, Predicate<LazyEvent> sink) {
    read(raw, source, JsonText.MAPPER, sink);
  }

  private static void read(
      InputStream raw, String source, ObjectMapper mapper, Predicate<LazyEvent> sink) {
    try {
      PushbackInputStream in =
          new PushbackInputStream(BOMInputStream.builder().setInputStream(raw).get(), BLOCK);
      byte[] start = in.readNBytes(BLOCK);
      in.unread(start);
      String head = new String(start, StandardCharsets.ISO_8859_1);
      if (head.startsWith("\037\213")) {
        throw new Mistake(
            source + " is compressed; name it .gz, or pipe it through gunzip into --events -");
      }
      EventReader reader = new EventReader(source, mapper, sink);
      if (DOCUMENT_START.matcher(head).lookingAt()) {
        reader.readDocument(in);
      } else {
        reader.readLines(in);
      }
    } catch (IOException e) {
      throw Mistake.unreadable(source, e);
    }
  }

  /** Splits bytes, not text, so that a line in another encoding is that line's problem. */
  private void readLines(InputStream in) throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    byte[] block = new byte[BLOCK];
    long number = 1;
    byte previous = 0;
    for (int length = in.read(block); length >= 0; length = in.read(block)) {
      int from = 0;
      for (int i = 0; i < length; previous = block[i++]) {
        if (block[i] == '\n' || block[i] == '\r') {
          line.write(block, from, i - from);
          from = i + 1;
          boolean endsCrLf = block[i] == '\n' && previous == '\r';
          if (!endsCrLf && !deliver(number++, line)) {
            return;
          }
        }
      }
      line.write(block, from, length - from);
      requireWithinLimit(line.size(), number);
    }
    deliver(number, line);
  }

  private boolean deliver(long number, ByteArrayOutputStream line) {
    requireWithinLimit(line.size(), number);
    byte[] bytes = line.toByteArray();
    line.reset();
    int start = 0;
    while (start < bytes.length && (bytes[start] == ' ' || bytes[start] == '\t')) {
      start++;
    }
    return start == bytes.length
        || sink.test(
            new LazyEvent(
                bytes.length, () -> parse(mapper, bytes, number), () -> LazyEvent.hashOf(bytes)));
  }

  public static InputEvent parse(String line) {
    return parse(JsonText.MAPPER, line.getBytes(StandardCharsets.UTF_8), 1);
  }

  /** A message of only spaces has no value. */
  static InputEvent parse(ObjectMapper mapper, byte[] message, long number) {
    InputEvent event;
    try (JsonParser parser = mapper.createParser(message)) {
      if (parser.nextToken() == null) {
        return InputEvent.tombstone(number);
      }
      event = eventAt(parser, number);
      if (parser.nextToken() != null) {
        event = InputEvent.unreadable(number, "more than one JSON value on the line");
      }
    } catch (JsonProcessingException e) {
      event = InputEvent.unreadable(number, "bad JSON: " + JsonText.reason(e));
    } catch (CharConversionException e) {
      event = InputEvent.unreadable(number, "the text is not UTF-8; save it as UTF-8");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return event;
  }

  private void readDocument(InputStream in) throws IOException {
    Metered metered = new Metered(in);
    try (JsonParser parser = mapper.createParser(metered)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        boolean outerBracket =
            token == JsonToken.END_ARRAY
                || (token == JsonToken.START_ARRAY
                    && parser.getParsingContext().getNestingDepth() == 1);
        if (!outerBracket) {
          metered.startEvent(parser.currentTokenLocation().getLineNr());
          if (!sink.test(LazyEvent.of(eventAt(parser, metered.line)))) {
            return;
          }
        }
      }
    }
  }

  private static InputEvent eventAt(JsonParser parser, long line) throws IOException {
    if (parser.isExpectedStartObjectToken()) {
      return InputEvent.of(line, parser.readValueAs(JsonUtils.MAP_TYPE_REFERENCE));
    } else if (parser.hasToken(JsonToken.VALUE_NULL)) {
      return InputEvent.tombstone(line);
    }
    parser.skipChildren();
    return InputEvent.unreadable(line, "an event must be a JSON object");
  }

  private void requireWithinLimit(long bytes, long line) {
    if (bytes > JsonText.MAX_BYTES) {
      throw new Mistake(
          source
              + ", line "
              + line
              + ": the event is longer than the limit of "
              + Text.bytes(JsonText.MAX_BYTES));
    }
  }

  /** Counts the bytes read for the current event. */
  private final class Metered extends ProxyInputStream {
    private long bytes;
    private long line = 1;

    Metered(InputStream in) {
      super(in);
    }

    void startEvent(long firstLine) {
      line = firstLine;
      bytes = 0;
    }

    @Override
    protected void afterRead(int count) {
      bytes += count;
      requireWithinLimit(bytes, line);
    }
  }
}
