package org.apache.pinot.segment.local.upsert.kit.merge.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.pinot.segment.local.upsert.kit.merge.InvalidSettingsException;
import org.apache.pinot.segment.local.upsert.kit.merge.SettingProblem;
import org.apache.pinot.segment.local.upsert.kit.transform.InvalidExpressionException;

/** Collects a table's mistakes, so that one report holds them all. */
public final class Problems {
  private final List<SettingProblem> mistakes = new ArrayList<>();
  private final List<SettingProblem> warnings = new ArrayList<>();

  public static InvalidSettingsException of(String setting, String cause, String remedy) {
    return new InvalidSettingsException(List.of(new SettingProblem(setting, cause, remedy)));
  }

  public void add(String setting, String cause, String remedy) {
    mistakes.add(new SettingProblem(setting, cause, remedy));
  }

  public void warn(String setting, String cause, String remedy) {
    warnings.add(new SettingProblem(setting, cause, remedy));
  }

  /** Runs one setting's step; when that reports mistakes, notes them and gives nothing. */
  public <T> Optional<T> attempt(String setting, Supplier<T> step) {
    try {
      return Optional.of(step.get());
    } catch (InvalidSettingsException e) {
      mistakes.addAll(e.problems());
    } catch (InvalidExpressionException e) {
      add(setting, e.reason(), e.remedy());
    }
    return Optional.empty();
  }

  public List<SettingProblem> mistakes() {
    return List.copyOf(mistakes);
  }

  public List<SettingProblem> warnings() {
    return List.copyOf(warnings);
  }

  public void throwIfAny() {
    if (!mistakes.isEmpty()) {
      throw new InvalidSettingsException(mistakes);
    }
  }
}
