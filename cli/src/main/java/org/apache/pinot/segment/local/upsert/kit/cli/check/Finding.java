package org.apache.pinot.segment.local.upsert.kit.cli.check;

import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.SettingProblem;

/** One thing that {@code check} has to say about a table. */
public record Finding(Severity severity, SettingProblem problem) {
  public enum Severity {
    /** The table would not start, or would not do what its config says. */
    ERROR,
    /** A controller would turn the config down, though it may run in process. */
    REJECTED,
    WARNING
  }

  static Finding of(Severity severity, String setting, String cause, String remedy) {
    return new Finding(severity, new SettingProblem(setting, cause, remedy));
  }

  public boolean isError() {
    return severity != Severity.WARNING;
  }

  public List<String> lines() {
    return List.of(
        (isError() ? "error: " : "warning: ")
            + problem.setting()
            + ": "
            + sentence(problem.cause()),
        "  " + sentence(problem.remedy()));
  }

  private static String sentence(String text) {
    return StringUtils.endsWithAny(text, ".", "?") ? text : text + ".";
  }
}
