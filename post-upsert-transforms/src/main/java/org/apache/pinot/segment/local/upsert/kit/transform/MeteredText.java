package org.apache.pinot.segment.local.upsert.kit.transform;

/** Text that fails once too many of its characters have been read, which stops any backtracking. */
final class MeteredText implements CharSequence {
  private final String function;
  private final String text;
  private long steps;

  MeteredText(String function, String text) {
    this.function = function;
    this.text = text;
  }

  @Override
  public char charAt(int index) {
    Limits.requireSteps(function, (double) ++steps);
    return text.charAt(index);
  }

  @Override
  public int length() {
    return text.length();
  }

  @Override
  public CharSequence subSequence(int start, int end) {
    return text.subSequence(start, end);
  }

  @Override
  public String toString() {
    return text;
  }
}
