package org.apache.pinot.segment.local.upsert.kit.cli.io;

/** The tool's exit codes, which scripts depend on. */
public final class ExitCode {
  public static final int OK = 0;
  public static final int FOUND_PROBLEMS = 1;
  public static final int MISTAKE = 2;
  public static final int FAULT = 3;

  private ExitCode() {}
}
