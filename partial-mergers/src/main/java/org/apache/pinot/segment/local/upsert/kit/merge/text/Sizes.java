package org.apache.pinot.segment.local.upsert.kit.merge.text;

import java.util.OptionalLong;
import java.util.function.BiConsumer;
import org.apache.pinot.spi.utils.DataSizeUtils;
import org.jspecify.annotations.Nullable;

/** Sizes such as 4096, 64KB or 8 GiB. */
public final class Sizes {
  private Sizes() {}

  /** Empty for no text. A wrong one goes to {@code mistake}, with its cause and remedy. */
  public static OptionalLong parse(@Nullable String text, BiConsumer<String, String> mistake) {
    if (text == null) {
      return OptionalLong.empty();
    }
    try {
      return OptionalLong.of(
          DataSizeUtils.toBytes(text.strip().replaceFirst("(?i)\\s*([KMGTP])i?", "$1")));
    } catch (IllegalArgumentException e) {
      mistake.accept("'" + text + "' is not a size", "Write it like 512MB or 8GB");
      return OptionalLong.empty();
    }
  }
}
