package org.apache.pinot.segment.local.upsert.kit.cli.input;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One event of the input.
 *
 * @param unreadable why the line is not an event, in which case it has no fields
 * @param isTombstone whether it is a message without a value, which Pinot passes over
 * @param partition the stream's partition, if the input says
 */
public record InputEvent(
    long line,
    Map<String, Object> fields,
    @Nullable String unreadable,
    boolean isTombstone,
    @Nullable String partition) {
  static InputEvent of(long line, Map<String, Object> fields) {
    return new InputEvent(line, fields, null, false, null);
  }

  static InputEvent unreadable(long line, String reason) {
    return new InputEvent(line, Map.of(), reason, false, null);
  }

  static InputEvent tombstone(long line) {
    return new InputEvent(line, Map.of(), null, true, null);
  }
}
