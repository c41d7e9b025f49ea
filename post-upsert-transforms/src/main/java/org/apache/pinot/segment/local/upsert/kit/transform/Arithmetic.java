package org.apache.pinot.segment.local.upsert.kit.transform;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;

/**
 * Arithmetic that loses nothing it need not: whole numbers stay whole and overflow loudly, decimals
 * stay decimal, and only a FLOAT or DOUBLE operand makes a result inexact.
 */
public final class Arithmetic {
  /** Repeated products would otherwise grow without end. */
  static final int MAX_DIGITS = 1000;

  private Arithmetic() {}

  public static Number add(Number a, Number b) {
    return apply(a, b, Math::addExact, Double::sum, BigDecimal::add);
  }

  public static Number multiply(Number a, Number b) {
    return apply(a, b, Math::multiplyExact, (x, y) -> x * y, BigDecimal::multiply);
  }

  public static Number subtract(Number a, Number b) {
    return apply(a, b, Math::subtractExact, (x, y) -> x - y, BigDecimal::subtract);
  }

  static Number remainder(Number a, Number b) {
    if (!Values.isFloating(a) && !Values.isFloating(b)) {
      requireDivisor(b);
    }
    return apply(a, b, (x, y) -> x % y, (x, y) -> x % y, (x, y) -> x.remainder(requireDivisor(y)));
  }

  /** As in Pinot, 7 / 2 is 3.5, and dividing anything but a decimal by zero is infinite. */
  static Number divide(Number a, Number b) {
    boolean wholes = Values.isWhole(a) && Values.isWhole(b) && b.longValue() != 0;
    if (wholes && b.longValue() > 0 && a.longValue() % b.longValue() == 0) {
      // BigDecimal would work out 34 digits and then strip the zeros one by one.
      return BigDecimal.valueOf(a.longValue() / b.longValue());
    }
    if (wholes || needsDecimals(a, b)) {
      BigDecimal dividend = Values.toDecimal(a);
      BigDecimal divisor = requireDivisor(Values.toDecimal(b));
      int digits = MathContext.DECIMAL128.getPrecision();
      return dividend.divide(
          divisor, new MathContext(Math.max(digits, dividend.precision()), RoundingMode.HALF_EVEN));
    }
    return a.doubleValue() / b.doubleValue();
  }

  /** Undoes a multiplication, and fails where the quotient would have to be rounded. */
  public static Number divideExactly(Number a, Number b) {
    requireDivisor(b);
    if (Values.isFloating(a) || Values.isFloating(b)) {
      return a.doubleValue() / b.doubleValue();
    }
    BigDecimal dividend = Values.toDecimal(a);
    BigDecimal divisor = Values.toDecimal(b);
    try {
      return Values.isWhole(a) && Values.isWhole(b)
          ? dividend.divide(divisor, 0, RoundingMode.UNNECESSARY)
          : requireDigits(dividend.divide(divisor));
    } catch (ArithmeticException e) {
      throw EvaluationException.failure(a + " / " + b + " has no exact value of its type", e);
    }
  }

  static Number floorDivide(Number a, Number b) {
    BigDecimal divisor = requireDivisor(Values.toDecimal(b));
    return Values.toLong(Values.toDecimal(a).divide(divisor, 0, RoundingMode.FLOOR));
  }

  static Number negate(Number number) {
    return subtract(0, number);
  }

  static Number abs(Number number) {
    return Values.compare(number, 0) < 0 ? negate(number) : number;
  }

  /** Rounds to a number of decimal places; the result is of the operand's kind. */
  static Number round(Number number, int places, RoundingMode mode) {
    if (!Values.isFinite(number) || (Values.isWhole(number) && places >= 0)) {
      return number;
    }
    if (places < -MAX_DIGITS || places > MAX_DIGITS) {
      throw EvaluationException.overflow("cannot round to " + places + " places");
    }
    BigDecimal rounded = Values.toDecimal(number).setScale(places, mode);
    if (Values.isFloating(number)) {
      return rounded.doubleValue();
    }
    return Values.isWhole(number) ? (Number) Values.toLong(rounded) : rounded;
  }

  private static Number apply(
      Number a,
      Number b,
      LongBinaryOperator wholes,
      DoubleBinaryOperator doubles,
      BinaryOperator<BigDecimal> decimals) {
    if (Values.isWhole(a) && Values.isWhole(b)) {
      try {
        return wholes.applyAsLong(a.longValue(), b.longValue());
      } catch (ArithmeticException e) {
        throw EvaluationException.overflow(
            "the result for " + a + " and " + b + " does not fit a LONG");
      }
    }
    if (!needsDecimals(a, b)) {
      return doubles.applyAsDouble(a.doubleValue(), b.doubleValue());
    }
    return requireDigits(decimals.apply(Values.toDecimal(a), Values.toDecimal(b)));
  }

  static BigDecimal requireDigits(BigDecimal result) {
    if (result.precision() > MAX_DIGITS) {
      throw EvaluationException.overflow("the result has more than " + MAX_DIGITS + " digits");
    }
    return result;
  }

  private static boolean needsDecimals(Number a, Number b) {
    return (isDecimal(a) || isDecimal(b)) && Values.isFinite(a) && Values.isFinite(b);
  }

  private static boolean isDecimal(Number number) {
    return !Values.isWhole(number) && !Values.isFloating(number);
  }

  private static <N extends Number> N requireDivisor(N divisor) {
    if (Values.compare(divisor, 0) == 0) {
      throw EvaluationException.failure("division by zero", null);
    }
    return divisor;
  }
}
