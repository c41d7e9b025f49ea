package org.apache.pinot.segment.local.upsert.kit.merge;

/** One mistake in a table's configuration, and how to mend it. */
public final class SettingProblem {
  private final String setting;
  private final String cause;
  private final String remedy;

  public SettingProblem(String setting, String cause, String remedy) {
    this.setting = setting;
    this.cause = cause;
    this.remedy = remedy;
  }

  public String setting() {
    return setting;
  }

  public String cause() {
    return cause;
  }

  public String remedy() {
    return remedy;
  }

  @Override
  public String toString() {
    return setting + ": " + cause + ". " + remedy + ".";
  }
}
