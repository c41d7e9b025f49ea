package org.apache.pinot.segment.local.upsert.kit.merge;

import static org.apache.commons.lang3.reflect.MethodUtils.invokeMethod;
import static org.apache.commons.lang3.reflect.MethodUtils.invokeStaticMethod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.RequestContextUtils;
import org.apache.pinot.common.utils.RoaringBitmapUtils;
import org.apache.pinot.core.common.BlockValSet;
import org.apache.pinot.core.function.scalar.SketchFunctions;
import org.apache.pinot.core.query.aggregation.AggregationResultHolder;
import org.apache.pinot.core.query.aggregation.function.AggregationFunction;
import org.apache.pinot.core.query.aggregation.function.AggregationFunctionFactory;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.roaringbitmap.RoaringBitmap;

class SketchRulesTest {
  enum Kind {
    BITMAP("distinctCountBitmap", i -> RoaringBitmapUtils.serialize(RoaringBitmap.bitmapOf(i))),
    HLL("distinctCountHll", SketchFunctions::toHLL),
    THETA("distinctCountThetaSketch", SketchFunctions::toThetaSketch);

    final String function;
    final Function<Integer, byte[]> ofOne;

    Kind(String function, Function<Integer, byte[]> ofOne) {
      this.function = function;
      this.ofOne = ofOne;
    }

    TestTable table() {
      return new TestTable("v BYTES", "merge.v=" + name() + "_union", "lateEvents=merge");
    }
  }

  static boolean readsThetaSketches() {
    return Runtime.version().feature() <= 21 || Feature.THETA_ON_NEW_JAVA.isPresent();
  }

  static Stream<Kind> kinds() {
    return Stream.of(Kind.values()).filter(kind -> kind != Kind.THETA || readsThetaSketches());
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void pinotCountsTheMergedSketchAsItCountsTheParts(Kind kind) {
    Random random = new Random(3);
    TestTable table = kind.table();
    byte[][] parts = new byte[300][];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = kind.ofOne.apply(i % 200);
      table.send("ts", random.nextInt(100), "v", parts[i]);
    }
    long count = count(kind, (byte[]) table.row.getValue("v"));
    assertThat(count).isEqualTo(count(kind, parts)).isBetween(170L, 230L);
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void bytesThatAreNoSketchAreRefusedOnFirstRowsToo(Kind kind) {
    byte[] good = kind.ofOne.apply(1);
    for (byte[] bad :
        List.of(new byte[0], new byte[] {1, 2, 3}, Arrays.copyOf(good, good.length - 1))) {
      TestTable table = kind.table();
      assertThat(table.refused("ts", 1, "v", bad).refusalCause())
          .isEqualTo(RefusalCause.CORRUPT_SKETCH);
      table.send("ts", 1, "v", good);
      assertThat(table.refused("ts", 2, "v", bad).refusalCause())
          .isEqualTo(RefusalCause.CORRUPT_SKETCH);
    }
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void aDamagedSketchIsRefusedOrLeavesOneThatStillWorks(Kind kind) {
    TestTable source = kind.table();
    IntStream.range(0, 20).forEach(i -> source.send("ts", 1, "v", kind.ofOne.apply(i * 9000)));
    Random random = new Random(4);
    int refused = 0;
    for (int round = 0; round < 400; round++) {
      byte[] damaged = ((byte[]) source.row.getValue("v")).clone();
      damaged[random.nextInt(32)] = (byte) random.nextInt();
      source.send("ts", 1, "v", kind.ofOne.apply(0));
      TestTable table = kind.table();
      try {
        table.send("ts", 1, "v", damaged);
      } catch (EventRefusedException e) {
        refused++;
        continue;
      }
      table.send("ts", 2, "v", kind.ofOne.apply(5));
      assertThat(count(kind, (byte[]) table.row.getValue("v"))).isNotNegative();
    }
    assertThat(refused).isPositive();
  }

  @Test
  void hyperLogLogsOfDifferentSizesAreRefused() {
    TestTable table = Kind.HLL.table();
    table.send("ts", 1, "v", SketchFunctions.toHLL(1, 8));
    assertThat(table.refused("ts", 2, "v", SketchFunctions.toHLL(1, 12)))
        .hasMessageContaining("log2m");
  }

  @Test
  @EnabledIf("readsThetaSketches")
  void aThetaSketchStaysWithinItsNominalEntries() throws ReflectiveOperationException {
    // By reflection, since the classes have other names in each release.
    Class<?> type =
        Class.forName(
            "org.apache.datasketches.theta."
                + (Feature.THETA_ON_NEW_JAVA.isPresent()
                    ? "UpdatableThetaSketch"
                    : "UpdateSketch"));
    Object sketch = invokeMethod(invokeStaticMethod(type, "builder"), "build");
    for (long i = 0; i < 3000; i++) {
      type.getMethod("update", long.class).invoke(sketch, i);
    }
    TestTable table = new TestTable("v BYTES", "merge.v=theta_union(nominal_entries=256)");
    table.send("ts", 1, "v", invokeMethod(sketch, "toByteArray"));
    table.send(
        "ts", 2, "v", invokeMethod(invokeMethod(sketch, "compact"), "toByteArrayCompressed"));
    byte[] stored = (byte[]) table.row.getValue("v");
    assertThat(stored.length).isLessThanOrEqualTo(256 * 8 + 24);
    assertThat(count(Kind.THETA, stored)).isBetween(2500L, 3500L);
  }

  @SuppressWarnings("unchecked")
  private static long count(Kind kind, byte[]... sketches) {
    AggregationFunction<Object, ?> function =
        AggregationFunctionFactory.getAggregationFunction(
            RequestContextUtils.getExpression(kind.function + "(v)").getFunction(), false);
    BlockValSet block = mock(BlockValSet.class);
    when(block.getValueType()).thenReturn(DataType.BYTES);
    when(block.isSingleValue()).thenReturn(true);
    when(block.getBytesValuesSV()).thenReturn(sketches);
    AggregationResultHolder holder = function.createAggregationResultHolder();
    function.aggregate(
        sketches.length, holder, Map.of(ExpressionContext.forIdentifier("v"), block));
    return ((Number) function.extractFinalResult(function.extractAggregationResult(holder)))
        .longValue();
  }
}
