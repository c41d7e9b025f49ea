package org.apache.pinot.segment.local.upsert.kit.cli.io;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.function.Failable;
import picocli.CommandLine.Option;

/** The arguments by which a script answers for the user. */
public final class Consent {
  private final Terminal terminal;

  @Option(names = "--yes", description = "Write without asking.")
  private boolean yes;

  @Option(names = "--dry-run", description = "Show what would change, and write nothing.")
  public boolean dryRun;

  public Consent(Terminal terminal) {
    this.terminal = terminal;
  }

  /** False for a dry run. Refuses unless the user agrees. */
  public boolean isGiven(String question) {
    if (dryRun) {
      terminal.say("This is a dry run: nothing was written.");
      return false;
    } else if (yes) {
      return true;
    }
    terminal.note(question + " Type yes to go on.");
    String answer =
        Failable.get(
            () ->
                new BufferedReader(new InputStreamReader(terminal.in, StandardCharsets.UTF_8))
                    .readLine());
    if (!StringUtils.equalsAnyIgnoreCase(StringUtils.strip(answer), "yes", "y")) {
      throw new Refusal(
          "nothing was written" + (answer == null ? "; a script must add --yes" : ""));
    }
    return true;
  }
}
