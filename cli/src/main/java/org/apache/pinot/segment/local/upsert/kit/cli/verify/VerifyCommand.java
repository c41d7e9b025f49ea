package org.apache.pinot.segment.local.upsert.kit.cli.verify;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.math.LongMath;
import java.math.RoundingMode;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.ControllerOption;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Count;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "verify",
    description = "Looks for wrong rows and broken replicas in a running table. It only reads.",
    footer = {
      "  upsert-kit verify --controller http://localhost:9000 orders",
      "  upsert-kit verify --controller http://localhost:9000 orders --rows 5M",
      "",
      "Exits with 0 when it finds nothing wrong, 1 when it does, 2 when the controller",
      "cannot be used, and 3 when it finds nothing but could not check everything."
    })
public final class VerifyCommand implements Callable<Integer> {
  private static final long ROWS_A_QUERY = 10_000;

  private final Terminal terminal;

  @Mixin private final ControllerOption controller;

  @Parameters(paramLabel = "TABLE", description = "The table's name.")
  private String name = "";

  @Option(
      names = "--rows",
      paramLabel = "N",
      converter = Count.class,
      description =
          "About how many stored rows' keys to check; a larger table is sampled (default: 200K).")
  private long rows = 200_000;

  public VerifyCommand(Terminal terminal) {
    this.terminal = terminal;
    controller = new ControllerOption(terminal);
  }

  @Override
  public Integer call() {
    RunningTable table = new RunningTable(controller.connect(), name, PinotRelease.running());
    TableDefinition definition = table.definition();
    if (!definition.isKeyed()) {
      throw new Mistake(table.nameWithType() + " is neither an upsert nor a dedup table");
    }
    Verdicts verdicts = new Verdicts();
    HealthChecks.run(table, definition, verdicts);
    String extent = "its rows were not checked";
    try {
      extent = checkRows(table, definition, verdicts);
    } catch (Mistake e) {
      if (!verdicts.hasProblems()) {
        throw e;
      }
      // Segments in ERROR fail queries too.
      verdicts.unchecked("the rows: " + e.getMessage());
    }
    verdicts.print(terminal);
    terminal.say(table.nameWithType() + ": " + verdicts.summary() + "; " + extent);
    return verdicts.exitCode();
  }

  private String checkRows(RunningTable table, TableDefinition definition, Verdicts verdicts) {
    List<JsonNode> counted = table.select(true, "COUNT(*)", "");
    long stored = counted.isEmpty() ? 0 : counted.get(0).path(0).asLong();
    long slices = Math.max(1, LongMath.divide(stored, ROWS_A_QUERY, RoundingMode.CEILING));
    long checked = Math.min(slices, LongMath.divide(rows, ROWS_A_QUERY, RoundingMode.CEILING));
    // Another sample each time, so that runs add up.
    long first = ThreadLocalRandom.current().nextLong(slices);
    for (long i = 0; i < checked; i++) {
      KeySlice slice = new KeySlice(table, definition, slices, (first + i) % slices, ROWS_A_QUERY);
      new KeyChecks(slice, verdicts).run();
      new ReplicaChecks(slice, verdicts).run();
    }
    return (checked == slices
            ? "all keys"
            : "a sample of " + Text.count(checked) + " in " + Text.count(slices) + " keys")
        + " of "
        + Text.count(stored, "stored row")
        + " checked";
  }
}
