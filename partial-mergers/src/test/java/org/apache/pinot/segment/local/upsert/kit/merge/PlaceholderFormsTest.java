package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PlaceholderFormsTest {
  private static final String TEXT = "__debezium_unavailable_value";
  private static final byte[] BYTES = TEXT.getBytes(StandardCharsets.UTF_8);
  private static final String BASE64 = "X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==";

  private static Object[] spelled(IntFunction<Object> element) {
    return TEXT.chars().mapToObj(element).toArray();
  }

  static Stream<Arguments> forms() {
    String hstore = "{\"" + TEXT + "\":\"" + TEXT + "\"}";
    String numbers = Arrays.toString(BYTES).replace(" ", "");
    Object[] uuid = {UUID.nameUUIDFromBytes(BYTES).toString()};
    return Stream.of(
        Arguments.of("STRING", "v", BASE64),
        Arguments.of("STRING", "v", BYTES),
        Arguments.of("STRING", "v", hstore),
        Arguments.of("STRING", "v", numbers),
        Arguments.of("JSON", "[1]", BASE64),
        Arguments.of("JSON", "[1]", Map.of(TEXT, TEXT)),
        Arguments.of("JSON", "[1]", "[\"" + TEXT + "\"]"),
        Arguments.of("JSON", "[1]", numbers),
        Arguments.of("MAP", Map.of("a", "b"), Map.of(TEXT, TEXT)),
        Arguments.of("BYTES", "01", BASE64.getBytes(StandardCharsets.UTF_8)),
        Arguments.of("STRING[]", "v", new Object[] {BASE64}),
        Arguments.of("STRING[]", "v", uuid),
        Arguments.of("STRING[]", "v", spelled(each -> each)),
        Arguments.of(
            "STRING[]",
            "v",
            spelled(
                each ->
                    Base64.getEncoder()
                        .encodeToString(BigInteger.valueOf(100L * each).toByteArray()))),
        Arguments.of("INT[]", 1, spelled(each -> each)),
        Arguments.of("TIMESTAMP[]", 1L, spelled(each -> (long) each)),
        Arguments.of("FLOAT[]", 1, spelled(each -> (float) each)),
        Arguments.of("DOUBLE[]", 1, spelled(each -> each)));
  }

  @ParameterizedTest
  @MethodSource("forms")
  void everyFormKeepsTheStoredValue(String type, Object stored, Object placeholder) {
    TestTable table = new TestTable("x " + type, "unavailableValue=" + TEXT);
    table.send("ts", 1, "x", stored);
    Object before = table.get("x");
    table.send("ts", 2, "x", placeholder);

    assertThat(table.get("x")).isNotNull().isEqualTo(before);
  }

  @Test
  void anArrayThatDiffersInOneNumberIsAValue() {
    TestTable table = new TestTable("x INT[]", "unavailableValue=hex:0102ff");
    table.send("ts", 1, "x", new Object[] {1, 2, 0});
    table.send("ts", 2, "x", new Object[] {1, 2, -1});

    assertThat(table.get("x")).isEqualTo(List.of(1, 2, 0));
  }
}
