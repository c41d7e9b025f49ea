package org.apache.pinot.segment.local.upsert.kit.embedded;

import java.util.Objects;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * What became of one event.
 *
 * @param rowsWritten 0 when it was filtered, dropped or refused; above 1 when it was unnested
 * @param refusal the exception for which a server would log the event and go on
 */
public record IngestResult(int rowsWritten, @Nullable Exception refusal) {
  public boolean refused() {
    return refusal != null;
  }

  /** Why the event was refused, from the outermost cause to the root; empty if it was not. */
  public String reason() {
    StringBuilder reason = new StringBuilder();
    for (Throwable cause : ExceptionUtils.getThrowableList(refusal)) {
      String message = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
      if (reason.indexOf(message) < 0) {
        reason.append(reason.isEmpty() ? "" : ": ").append(message);
      }
    }
    return reason.toString();
  }
}
