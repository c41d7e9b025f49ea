package org.apache.pinot.segment.local.upsert.kit.merge;

import java.util.List;
import java.util.stream.Collectors;

/** Every problem of a table's configuration, reported together. */
public final class InvalidSettingsException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  private final transient List<SettingProblem> problems;

  public InvalidSettingsException(List<SettingProblem> problems) {
    super(
        problems.stream()
            .map(problem -> "\n  - " + problem)
            .collect(Collectors.joining("", "Pinot Upsert Kit cannot run this table:", "")));
    this.problems = List.copyOf(problems);
  }

  public List<SettingProblem> problems() {
    return problems;
  }
}
