package org.apache.pinot.segment.local.upsert.kit.cli.apply;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.check.ConfigChecks;
import org.apache.pinot.segment.local.upsert.kit.cli.check.Finding;
import org.apache.pinot.segment.local.upsert.kit.cli.check.Overwrites;
import org.apache.pinot.segment.local.upsert.kit.cli.check.TableChange;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.ControllerOption;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ExitCode;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.table.ReleaseOption;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableFiles;
import org.apache.pinot.segment.local.upsert.kit.merge.InvalidSettingsException;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Durations;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.NextSettings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "apply",
    description = "Changes a running table's merge settings, with no pause and no restart.",
    footer = {
      "  upsert-kit apply --controller http://localhost:9000 examples/orders --dry-run",
      "  upsert-kit apply --controller http://localhost:9000 examples/orders --commit",
      "",
      "It can be interrupted and run again. Exits with 0 when the settings are in",
      "effect, 1 when the change is refused or not finished, and 2 when a file or the",
      "controller cannot be used."
    })
public final class ApplyCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin private final ControllerOption controller;
  @Mixin private final TableFiles files = new TableFiles();
  @Mixin private final ReleaseOption release = new ReleaseOption();

  @Option(names = "--dry-run", description = "Show the change, and write nothing.")
  private boolean dryRun;

  @Option(
      names = "--force",
      description = "Also make a change that overwrites what a column has accumulated.")
  private boolean force;

  @Option(
      names = "--commit",
      description = "Commit the consuming segments early, where Pinot allows it.")
  private boolean commit;

  @Option(
      names = "--lead",
      paramLabel = "TIME",
      description = "How far ahead to set next.from; more than clocks differ by (default: 10s).")
  private String lead = "10s";

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      description = "Give up waiting after this long, such as 30m (default: never).")
  private @Nullable String patience;

  public ApplyCommand(Terminal terminal) {
    this.terminal = terminal;
    controller = new ControllerOption(terminal);
  }

  @Override
  public Integer call() {
    Duration ahead = duration("--lead", lead);
    Instant deadline =
        patience == null ? Instant.MAX : Instant.now().plus(duration("--wait", patience));
    TableDefinition wanted = files.read(release.get()).get(0);
    if (!wanted.isKeyed()) {
      throw new Mistake(wanted.source() + " is not an upsert table");
    } else if (new NextSettings(wanted.kitSettings()).arePresent()) {
      throw new Mistake(
          wanted.source()
              + " has next. settings; write the settings that you want without that prefix");
    }
    RunningTable table =
        new RunningTable(controller.connect(), wanted.config().getTableName(), release.get());
    TableDefinition running = table.definition();
    if (!isAllowed(running, wanted)) {
      terminal.say("Nothing was written.");
      return ExitCode.FOUND_PROBLEMS;
    }
    if (!new NextSettings(running.kitSettings()).arePresent()
        && running.kitSettings().equals(wanted.kitSettings())) {
      terminal.say("The table has these settings already.");
      return ExitCode.OK;
    }
    Rollout rollout = new Rollout(table, terminal, ahead, deadline, commit);
    if (!rollout.serversCanFollow(running)) {
      return ExitCode.FOUND_PROBLEMS;
    } else if (dryRun) {
      terminal.say("This is a dry run: nothing was written.");
      return ExitCode.OK;
    }
    return rollout.run(running, wanted.kitSettings()) ? ExitCode.OK : ExitCode.FOUND_PROBLEMS;
  }

  private static Duration duration(String option, String text) {
    try {
      return Durations.parse(option, text);
    } catch (InvalidSettingsException e) {
      throw new Mistake(e.problems().get(0).toString(), e);
    }
  }

  private boolean isAllowed(TableDefinition running, TableDefinition wanted) {
    TableDefinition current =
        running.isKeyed()
            ? running.withSettings(new NextSettings(running.kitSettings()).plain())
            : running;
    // As the table will be: nothing but its settings is written.
    TableDefinition result =
        running.isKeyed() ? running.withSettings(wanted.kitSettings()) : wanted;
    List<String> others = new ArrayList<>();
    findOthers(wanted.config().toJsonNode(), running.config().toJsonNode(), "", others);
    if (!wanted.schema().equals(running.schema())) {
      others.add("the schema");
    }
    List<Finding> findings = ConfigChecks.of(result);
    findings.forEach(finding -> finding.lines().forEach(terminal::say));
    if (findings.stream().anyMatch(Finding::isError)) {
      if (!others.isEmpty()) {
        terminal.say(
            "If the settings need your other changes, make those first: "
                + String.join(", ", others));
      }
      return false;
    }
    TableChange change = new TableChange(current, wanted);
    change.differences().forEach(difference -> terminal.say("changed: " + difference));
    if (change.need().compareTo(TableChange.Need.APPLY) > 0) {
      terminal.say(change.need().verdict);
      return false;
    }
    List<String> overwritten = force ? List.of() : Overwrites.of(running, result);
    if (!overwritten.isEmpty()) {
      terminal.say(
          "Each key's next event would overwrite what has accumulated in "
              + String.join(", ", overwritten)
              + ". If you mean that, add --force.");
      return false;
    }
    others.forEach(other -> terminal.say("not applied, since it is not a merge setting: " + other));
    return true;
  }

  /** The fields that the file gives and the running table has otherwise, without their values. */
  private static void findOthers(
      JsonNode wanted, JsonNode running, String path, List<String> found) {
    if (wanted.isObject() && running.isObject()) {
      wanted.forEachEntry(
          (name, value) -> {
            if (!(path.isEmpty() && StringUtils.equalsAny(name, "upsertConfig", "dedupConfig"))) {
              findOthers(
                  value, running.path(name), path.isEmpty() ? name : path + "." + name, found);
            }
          });
    } else if (!wanted.equals(running)) {
      found.add(path);
    }
  }
}
