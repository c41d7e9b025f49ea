package org.apache.pinot.segment.local.upsert.kit.cli.io;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;

/** Something that the user can put right. It is shown as a message, with no stack trace. */
public final class Mistake extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Mistake(String message) {
    super(message);
  }

  public Mistake(String message, Throwable cause) {
    super(message, cause);
  }

  public static Mistake unreadable(Object source, IOException cause) {
    String why = Text.reason(cause);
    if (cause instanceof NoSuchFileException) {
      why = "there is no such file";
    } else if (cause instanceof AccessDeniedException) {
      why = "permission denied";
    } else if (cause instanceof CharacterCodingException) {
      why = "the text is not UTF-8; save it as UTF-8";
    } else if (cause instanceof JsonProcessingException json) {
      JsonLocation at = json.getLocation();
      why =
          (at == null || at.getLineNr() < 1 ? "" : "line " + at.getLineNr() + ": ")
              + JsonText.reason(json);
    }
    return new Mistake("cannot read " + source + ": " + why, cause);
  }
}
