package org.apache.pinot.segment.local.upsert.kit.comparison;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ComparisonsTest {
  static Stream<Arguments> ascendingValues() {
    return Stream.of(
        Arguments.of(DataType.INT, List.of(Integer.MIN_VALUE, -1, 0, Integer.MAX_VALUE)),
        Arguments.of(DataType.TIMESTAMP, List.of(Long.MIN_VALUE, 1L << 60, (1L << 60) + 1)),
        Arguments.of(
            DataType.FLOAT, List.of(Float.NEGATIVE_INFINITY, -2f, -1f, -0f, 0f, Float.NaN)),
        Arguments.of(DataType.DOUBLE, List.of(-2d, -0d, 0d, Double.POSITIVE_INFINITY, Double.NaN)),
        Arguments.of(
            DataType.BIG_DECIMAL,
            List.of(new BigDecimal("-1e30"), new BigDecimal("0.09"), new BigDecimal("0.1"))),
        Arguments.of(DataType.STRING, List.of("", "10", "9", "😀", "\uffff")),
        Arguments.of(
            DataType.BYTES,
            List.of(new byte[0], new byte[] {1}, new byte[] {1, 0}, new byte[] {-1})));
  }

  @ParameterizedTest
  @MethodSource("ascendingValues")
  void ordersAsJavaOrdersTheValuesAloneAndAmongSeveralColumns(DataType type, List<Object> values) {
    Comparisons single = Comparisons.of(List.of(type));
    Comparisons several = Comparisons.of(List.of(DataType.INT, type));
    for (int i = 0; i < values.size(); i++) {
      for (int j = 0; j < values.size(); j++) {
        int alone =
            single.compareRows(encode(single, values.get(i)), encode(single, values.get(j)));
        int among =
            several.compareEvent(
                encode(several, null, values.get(i)), 1, encode(several, 7, values.get(j)));
        assertThat(List.of(Integer.signum(alone), Integer.signum(among)))
            .containsOnly(Integer.compare(i, j));
      }
    }
  }

  private static ComparisonValue encode(Comparisons comparisons, Object... values) {
    ComparisonValue encoded = new ComparisonValue();
    comparisons.encode(values, encoded);
    return encoded;
  }
}
