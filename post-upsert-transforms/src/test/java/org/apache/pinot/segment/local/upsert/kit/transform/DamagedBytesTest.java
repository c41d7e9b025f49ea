package org.apache.pinot.segment.local.upsert.kit.transform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.datasketches.cpc.CpcSketch;
import org.apache.datasketches.theta.UpdateSketch;
import org.apache.datasketches.tuple.aninteger.IntegerSketch;
import org.apache.datasketches.tuple.aninteger.IntegerSummary;
import org.apache.pinot.core.geospatial.transform.function.ScalarFunctions;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.locationtech.jts.io.ParseException;

/** A damaged sketch or geometry refuses its event, and allocates little before that. */
class DamagedBytesTest {
  private static final long MOST_BYTES = 100 << 20;
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final int[] DAMAGE = {0, 1, 3, 4, 9, 16, 26, 0x3f, 0x7f, 0xff};

  private static Term<byte[]> compile(String text) {
    return Expression.parse(text)
        .compile(
            name ->
                Term.column(new DimensionFieldSpec(name, DataType.BYTES, true), bytes -> bytes));
  }

  static Stream<Arguments> readersAndSoundBytes() throws ParseException {
    Stream.Builder<Arguments> cases = Stream.builder();
    for (int count : new int[] {0, 1, 5, 300}) {
      UpdateSketch theta = UpdateSketch.builder().setNominalEntries(32).build();
      IntegerSketch tuple = new IntegerSketch(5, IntegerSummary.Mode.Sum);
      CpcSketch cpc = new CpcSketch(6);
      for (int i = 0; i < count; i++) {
        theta.update(i);
        tuple.update(i, 1);
        cpc.update(i);
      }
      for (byte[] bytes :
          List.of(
              theta.toByteArray(),
              theta.compact().toByteArray(),
              theta.compact().toByteArrayCompressed())) {
        cases.add(
            Arguments.of(
                "getThetaSketchEstimate(thetaSketchUnion(thetaSketchDiff(x, x),"
                    + " thetaSketchIntersect(x, x)))",
                bytes));
        cases.add(Arguments.of("getThetaSketchEstimate(thetaSketchUnion(x, x))", bytes));
        cases.add(Arguments.of("getThetaSketchEstimate(thetaSketchIntersect(x, x))", bytes));
      }
      cases.add(
          Arguments.of(
              "intSumTupleSketchUnion(x, intSumTupleSketchIntersect(x, x))",
              tuple.compact().toByteArray()));
      cases.add(Arguments.of("cpcSketchUnion(x, x)", cpc.toByteArray()));
    }
    for (String text :
        List.of(
            "POINT (1 2)",
            "MULTIPOINT (1 2, 3 4)",
            "MULTILINESTRING ((0 0, 1 1), (0 1, 1 0))",
            "GEOMETRYCOLLECTION (POINT (1 2), POLYGON ((0 0, 0 4, 4 4, 0 0)), LINESTRING (0 0, 1"
                + " 1))")) {
      cases.add(Arguments.of("stAsText(x)", ScalarFunctions.stGeomFromText(text)));
      cases.add(
          Arguments.of(
              "stGeomFromWKB(x)",
              ScalarFunctions.stAsBinary(ScalarFunctions.stGeomFromText(text))));
    }
    return cases.build();
  }

  @ParameterizedTest
  @MethodSource("readersAndSoundBytes")
  void noByteOfAHeaderMakesAReaderAllocateMuch(String expression, byte[] sound) {
    Term<byte[]> term = compile(expression);
    assertThat(term.evaluate(sound)).isNotNull();

    for (int at = 0; at < Math.min(48, sound.length); at++) {
      for (int value : DAMAGE) {
        byte[] damaged = sound.clone();
        damaged[at] = (byte) value;
        long before = THREADS.getThreadAllocatedBytes(Thread.currentThread().getId());
        Throwable failure = catchThrowable(() -> term.evaluate(damaged));

        assertThat(failure == null || failure instanceof EvaluationException)
            .as("byte %d as %d: %s", at, value, failure)
            .isTrue();
        assertThat(THREADS.getThreadAllocatedBytes(Thread.currentThread().getId()) - before)
            .as("byte %d as %d", at, value)
            .isLessThan(MOST_BYTES);
      }
    }
  }

  @Test
  void aLargeRingMayHoldAPointButATangledLineIsRefused() throws ParseException {
    String points =
        IntStream.rangeClosed(0, 5000)
            .mapToObj(
                i ->
                    Math.sin(i % 5000 * Math.PI / 2500) + " " + Math.cos(i % 5000 * Math.PI / 2500))
            .collect(Collectors.joining(","));
    Term<byte[]> term = compile("stContains(x, stPoint(0, 0))");

    assertThat(term.evaluate(ScalarFunctions.stGeomFromText("POLYGON ((" + points + "))")))
        .isEqualTo(1);
    assertThat(term.evaluate(ScalarFunctions.stGeomFromText("LINESTRING (" + points + ")")))
        .isEqualTo(0);
    String tangle =
        IntStream.range(0, 5000)
            .mapToObj(i -> Math.sin(i * 3.1) + " " + Math.cos(i * 3.1))
            .collect(Collectors.joining(","));
    assertThatThrownBy(
            () -> term.evaluate(ScalarFunctions.stGeomFromText("LINESTRING (" + tangle + ")")))
        .hasMessageContaining("pairs of edges");
  }
}
