package org.apache.pinot.segment.local.upsert.kit.cli.io;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One event of the input.
 *
 * @param unreadable why the line is not an event, in which case it has no fields
 */
public record InputEvent(long line, Map<String, Object> fields, @Nullable String unreadable) {
  static InputEvent unreadable(long line, String reason) {
    return new InputEvent(line, Map.of(), reason);
  }
}
