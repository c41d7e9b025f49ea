package org.apache.pinot.segment.local.upsert.kit.cli.input;

import com.google.common.hash.Hashing;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;

/** An event that has been read, and that any thread can parse. */
public record LazyEvent(int bytes, Supplier<InputEvent> parser, LongSupplier digest) {
  private static final int USUAL_BYTES = 2048;

  static LazyEvent of(InputEvent parsed) {
    return new LazyEvent(
        USUAL_BYTES,
        () -> parsed,
        () -> hashOf(Failable.get(() -> JsonText.MAPPER.writeValueAsBytes(parsed.fields()))));
  }

  static long hashOf(byte[] bytes) {
    return Hashing.farmHashFingerprint64().hashBytes(bytes).asLong();
  }

  public InputEvent get() {
    return parser.get();
  }
}
