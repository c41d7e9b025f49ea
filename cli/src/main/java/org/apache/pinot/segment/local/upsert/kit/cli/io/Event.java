package org.apache.pinot.segment.local.upsert.kit.cli.io;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One event of the input.
 *
 * @param unreadable why the line is not an event, in which case it has no fields
 */
public record Event(long line, Map<String, Object> fields, @Nullable String unreadable) {
  static Event unreadable(long line, String reason) {
    return new Event(line, Map.of(), reason);
  }
}
