package org.apache.pinot.segment.local.upsert.kit.cli.io;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.pinot.spi.utils.JsonUtils;
import org.jspecify.annotations.Nullable;

/** JSON as the tool reads it, and the limits on what it reads. */
public final class JsonText {
  /** For one event, and for one config file. */
  public static final int MAX_BYTES = 16 << 20;

  static final int MAX_NESTING = 1000;

  public static final ObjectMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxNestingDepth(MAX_NESTING).build())
                  .build())
          .addModule(new SimpleModule().addSerializer(BigDecimal.class, new PlainDecimals()))
          .build();

  /** Keeps every digit of a number, where Pinot's decoder takes a double. */
  public static final ObjectMapper EXACT =
      MAPPER.copy().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  /** Jackson's advice to programmers, which a user cannot follow. */
  private static final Pattern JACKSON_ADVICE =
      Pattern.compile(
          ", from `StreamRead[^`]*`|: maybe a \\(non-standard\\).*|: enable `.*"
              + "| \\((?:for \\w+ starting|start marker) at \\[Source.*|\\s+at \\[Source.*"
              + "| \\(token `[^`]*`\\)| for Enum class"
              + "|Cannot construct instance of `[^`]*`, problem: |org\\.apache\\.pinot\\.[a-z.]+",
          Pattern.DOTALL);

  private static final Pattern CANNOT_BIND =
      Pattern.compile("Cannot deserialize value of type `[^`]*` from ");
  private static final Pattern MISSING = Pattern.compile("Missing required creator property .*");

  /** Jackson's own setting for this refuses many of the scales that Pinot stores. */
  private static final class PlainDecimals extends JsonSerializer<BigDecimal> {
    @Override
    public void serialize(BigDecimal value, JsonGenerator out, SerializerProvider unused)
        throws IOException {
      out.writeNumber(
          value.scale() == (short) value.scale() ? value.toPlainString() : value.toString());
    }
  }

  private JsonText() {}

  /** Reads a file that holds one object. A repeated name is an error: Pinot would drop one. */
  public static ObjectNode readObject(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new Mistake(file + " is larger than the limit of " + Text.bytes(MAX_BYTES));
      }
      try (JsonParser parser =
          MAPPER.reader().with(StreamReadFeature.STRICT_DUPLICATE_DETECTION).createParser(bytes)) {
        JsonNode node = MAPPER.readTree(parser);
        if (node instanceof ObjectNode object && parser.nextToken() == null) {
          return object;
        }
      }
      throw new Mistake(file + " must hold exactly one JSON object");
    } catch (IOException e) {
      throw Mistake.unreadable(file, e);
    }
  }

  /** Binds JSON to one of Pinot's classes as a controller does. */
  public static <T> T bind(JsonNode node, Class<T> type, Object source) {
    try {
      return JsonUtils.jsonNodeToObject(node, type);
    } catch (IOException e) {
      throw Mistake.unreadable(source, e);
    }
  }

  public static String reason(JsonProcessingException problem) {
    String reason = JACKSON_ADVICE.matcher(problem.getOriginalMessage()).replaceAll("");
    if (reason.contains("Invalid UTF-8")) {
      return "the text is not UTF-8; save it as UTF-8";
    }
    reason = CANNOT_BIND.matcher(reason).replaceFirst("cannot take ");
    reason = MISSING.matcher(reason).replaceFirst("Pinot requires this field");
    if (problem instanceof JsonMappingException mapping && !mapping.getPath().isEmpty()) {
      return mapping.getPath().stream()
              .map(step -> Objects.toString(step.getFieldName(), Integer.toString(step.getIndex())))
              .collect(joining(".", "", ": "))
          + reason;
    }
    return reason;
  }

  /** The names that JSON for this class may hold. */
  public static List<String> fieldsOf(Class<?> type) {
    return MAPPER
        .getDeserializationConfig()
        .introspect(MAPPER.constructType(type))
        .findProperties()
        .stream()
        .map(BeanPropertyDefinition::getName)
        .toList();
  }

  public static String write(@Nullable Object value) {
    try {
      // Jackson escapes only the first 32 of the characters that a terminal acts on.
      return Text.printable(MAPPER.writeValueAsString(value));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
