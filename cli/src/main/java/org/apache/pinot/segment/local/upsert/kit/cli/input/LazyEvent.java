package org.apache.pinot.segment.local.upsert.kit.cli.input;

import java.util.function.Supplier;

/** An event that has been read, and that any thread can parse. */
public record LazyEvent(int bytes, Supplier<InputEvent> parser) {
  private static final int USUAL_BYTES = 2048;

  static LazyEvent of(InputEvent parsed) {
    return new LazyEvent(USUAL_BYTES, () -> parsed);
  }

  public InputEvent get() {
    return parser.get();
  }
}
