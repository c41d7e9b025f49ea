package org.apache.pinot.segment.local.upsert.kit.hash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.pinot.segment.local.utils.HashUtils;
import org.apache.pinot.spi.config.table.HashFunction;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.readers.PrimaryKey;
import org.apache.pinot.spi.utils.ByteArray;
import org.apache.pinot.spi.utils.PinotMd5Mode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class KeyEncoderTest {
  private static final KeyHash HASH = new KeyHash(1);
  private static final String UUID_TEXT = "123e4567-e89b-12d3-a456-42661417400a";
  private static final Map<DataType, List<Object>> VALUES =
      new TreeMap<>(
          Map.of(
              DataType.INT, List.of(0, 1, -1, Integer.MIN_VALUE),
              DataType.LONG, List.of(0L, 1L, -1L, 1L << 32, Long.MIN_VALUE),
              DataType.FLOAT, List.of(0f, -0f, 1.5f, Float.NaN, Float.intBitsToFloat(0x7fc00001)),
              DataType.DOUBLE,
                  List.of(0d, -0d, 1.5, Double.NaN, Double.longBitsToDouble(0x7ff8000000000001L)),
              DataType.BIG_DECIMAL,
                  List.of(new BigDecimal("1.0"), new BigDecimal("1.00"), BigDecimal.TEN),
              DataType.BYTES,
                  List.of(
                      new ByteArray(new byte[0]),
                      new ByteArray(new byte[1]),
                      new ByteArray(new byte[16]),
                      new ByteArray(new byte[] {'a'})),
              DataType.STRING,
                  List.of(
                      "",
                      "a",
                      "Aa",
                      "BB",
                      "?",
                      "\ud800",
                      "😀",
                      "ключ",
                      "sixteen letters!",
                      "1-2-3-4-5",
                      "00000001-0002-0003-0004-000000000005",
                      UUID_TEXT,
                      UUID_TEXT.toUpperCase(Locale.ROOT),
                      UUID_TEXT.replace('a', 'g'),
                      UUID_TEXT.replace('a', 'š'),
                      UUID_TEXT + "0")));

  @ParameterizedTest
  @EnumSource(HashFunction.class)
  void twoKeysAreTheSameExactlyWhenTheyAreForStockOnceStored(HashFunction function) {
    for (DataType first : VALUES.keySet()) {
      assertSameIdentity(function, List.of(first));
      VALUES.keySet().forEach(second -> assertSameIdentity(function, List.of(first, second)));
    }
  }

  private static void assertSameIdentity(HashFunction function, List<DataType> types) {
    KeyEncoder encoder = KeyEncoder.of(function, types, HASH);
    List<List<Object>> keys =
        Lists.cartesianProduct(types.stream().map(VALUES::get).collect(Collectors.toList()));
    assertThat(groups(keys, key -> identityOf(encoder, key.toArray())))
        .as("%s", types)
        .isEqualTo(
            groups(
                keys,
                key ->
                    HashUtils.hashPrimaryKey(
                        new PrimaryKey(key.stream().map(KeyEncoderTest::stored).toArray()),
                        function)));
  }

  private static Object stored(Object value) {
    return value instanceof String
        ? new String(((String) value).getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8)
        : value;
  }

  private static Set<List<Integer>> groups(
      List<List<Object>> keys, Function<List<Object>, Object> identity) {
    return new HashSet<>(
        IntStream.range(0, keys.size())
            .boxed()
            .collect(Collectors.groupingBy(i -> identity.apply(keys.get(i))))
            .values());
  }

  @ParameterizedTest
  @EnumSource(HashFunction.class)
  void textFromASegmentsBytesIsTheSameKey(HashFunction function) {
    KeyEncoder single = KeyEncoder.of(function, List.of(DataType.STRING), HASH);
    KeyEncoder composite = KeyEncoder.of(function, List.of(DataType.STRING, DataType.INT), HASH);
    for (Object text : VALUES.get(DataType.STRING)) {
      byte[] bytes = ((String) text).getBytes(StandardCharsets.UTF_8);
      String stored = new String(bytes, StandardCharsets.UTF_8);
      assertThat(identityOf(single, (Object) bytes)).isEqualTo(identityOf(single, stored));
      assertThat(identityOf(composite, bytes, 1)).isEqualTo(identityOf(composite, stored, 1));
    }
  }

  @Test
  void numbersAndCanonicalUuidsNeedNoBytesBesideTheSlot() {
    assertThat(encode(KeyEncoder.of(HashFunction.NONE, List.of(DataType.LONG), HASH), 1L).form())
        .isEqualTo(KeyForm.WORD);
    assertThat(
            encode(
                    KeyEncoder.of(HashFunction.NONE, List.of(DataType.LONG, DataType.INT), HASH),
                    1L,
                    1)
                .form())
        .isEqualTo(KeyForm.PAIR);
    assertThat(
            encode(KeyEncoder.of(HashFunction.NONE, List.of(DataType.STRING), HASH), UUID_TEXT)
                .form())
        .isEqualTo(KeyForm.PAIR);
  }

  @Test
  void patternedKeysSpreadEvenly() {
    assertSpread(DataType.LONG, i -> (long) i);
    assertSpread(DataType.LONG, i -> (long) i << 32 | i);
    assertSpread(DataType.STRING, i -> new UUID(7, i).toString());
    assertSpread(DataType.STRING, i -> "customer/eu-west/" + i);
    assertSpread(
        DataType.STRING,
        i -> Integer.toBinaryString(1 << 16 | i).replace("0", "Aa").replace("1", "BB"));
  }

  private static void assertSpread(DataType type, IntFunction<Object> keys) {
    KeyEncoder encoder = KeyEncoder.of(HashFunction.NONE, List.of(type), HASH);
    int[] buckets = new int[64];
    for (int i = 0; i < 64_000; i++) {
      buckets[(int) (encode(encoder, keys.apply(i)).hash() >>> 58)]++;
    }
    // Nine standard deviations, because the seed differs in every process.
    assertThat(Arrays.stream(buckets)).allSatisfy(count -> assertThat(count).isBetween(700, 1300));
  }

  @Test
  void md5HonoursPinotsSwitch() {
    KeyEncoder encoder = KeyEncoder.of(HashFunction.MD5, List.of(DataType.INT), HASH);
    PinotMd5Mode.setPinotMd5Disabled(true);
    try {
      assertThatThrownBy(() -> encode(encoder, 1)).hasMessageContaining("MD5 is switched off");
    } finally {
      PinotMd5Mode.setPinotMd5Disabled(false);
    }
  }

  private static EncodedKey encode(KeyEncoder encoder, Object... values) {
    EncodedKey key = new EncodedKey();
    encoder.encode(values, key);
    return key;
  }

  private static List<Object> identityOf(KeyEncoder encoder, Object... values) {
    EncodedKey key = encode(encoder, values);
    return List.of(key.form(), key.hash(), key.second(), new ByteArray(key.bytes()));
  }
}
