package org.apache.pinot.segment.local.upsert.kit.merge;

import java.util.List;
import java.util.stream.Collectors;

/** Every problem of a table's configuration, reported together. */
public final class InvalidSettingsException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  private final transient List<SettingProblem> problems;

  public InvalidSettingsException(List<SettingProblem> problems) {
    this(problems, "");
  }

  /** The advice follows the problems, on a line of its own. */
  public InvalidSettingsException(List<SettingProblem> problems, String advice) {
    super(
        problems.stream()
            .map(problem -> "\n  - " + problem)
            .collect(
                Collectors.joining(
                    "",
                    "Pinot Upsert Kit cannot run this table:",
                    advice.isEmpty() ? "" : "\n" + advice)));
    this.problems = List.copyOf(problems);
  }

  public List<SettingProblem> problems() {
    return problems;
  }
}
