package org.apache.pinot.segment.local.upsert.kit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.time.ZoneOffset;
import java.util.List;
import java.util.TimeZone;
import java.util.function.BiFunction;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.apply.ApplyCommand;
import org.apache.pinot.segment.local.upsert.kit.cli.backfill.BackfillCommand;
import org.apache.pinot.segment.local.upsert.kit.cli.backfill.SparkSide;
import org.apache.pinot.segment.local.upsert.kit.cli.check.CheckCommand;
import org.apache.pinot.segment.local.upsert.kit.cli.init.InitCommand;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ExitCode;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Fault;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Refusal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.plan.PlanCommand;
import org.apache.pinot.segment.local.upsert.kit.cli.rebuild.RebuildCommand;
import org.apache.pinot.segment.local.upsert.kit.cli.refused.RefusedCommand;
import org.apache.pinot.segment.local.upsert.kit.cli.repair.PurgeCommand;
import org.apache.pinot.segment.local.upsert.kit.cli.repair.SqlCommand;
import org.apache.pinot.segment.local.upsert.kit.cli.replay.ReplayCommand;
import org.apache.pinot.segment.local.upsert.kit.cli.restore.RestoreCommand;
import org.apache.pinot.segment.local.upsert.kit.cli.verify.VerifyCommand;
import org.apache.pinot.segment.local.upsert.kit.config.KitVersion;
import org.apache.pinot.segment.local.upsert.kit.memory.IndexMemoryError;
import org.apache.pinot.segment.local.upsert.kit.partition.ConsumptionStoppedError;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The {@code upsert-kit} command. */
@Command(
    name = "upsert-kit",
    description =
        "Makes, tries out, checks, loads, changes, repairs and verifies Pinot upsert and dedup"
            + " tables.",
    mixinStandardHelpOptions = true,
    versionProvider = UpsertKit.Version.class,
    scope = CommandLine.ScopeType.INHERIT,
    sortOptions = false,
    footerHeading = "%nExamples:%n",
    footer = {
      "  upsert-kit replay examples/orders --compare",
      "  upsert-kit check examples/orders",
      "  upsert-kit plan examples/orders --keys 2B --partitions 64 --servers 8",
      "  upsert-kit verify --controller http://localhost:9000 orders",
      "  upsert-kit replay --help"
    })
public final class UpsertKit {

  private UpsertKit() {}

  public static void main(String[] args) {
    System.exit(launch(null, args));
  }

  /** Spark's side calls this by reflection. */
  public static int backfillOnSpark(
      BiFunction<String, List<String>, List<String>> driver, String[] args) {
    return launch(new SparkSide(driver), ArrayUtils.addFirst(args, "backfill"));
  }

  private static int launch(@Nullable SparkSide spark, String[] args) {
    // Pinot reads and prints times by this zone, and results must not depend on the machine.
    TimeZone.setDefault(TimeZone.getTimeZone(ZoneOffset.UTC));
    Terminal terminal =
        new Terminal(
            System.in,
            new PrintWriter(new FileOutputStream(FileDescriptor.out), false, UTF_8),
            new PrintWriter(new FileOutputStream(FileDescriptor.err), true, UTF_8),
            Terminal.Output.valueOf(System.getProperty("upsertkit.output", "FILE")),
            Boolean.getBoolean("upsertkit.progress"),
            System.getenv());
    return run(terminal, spark, args);
  }

  static int run(Terminal terminal, String... args) {
    return run(terminal, null, args);
  }

  private static int run(Terminal terminal, @Nullable SparkSide spark, String[] args) {
    CommandLine command =
        new CommandLine(new UpsertKit())
            .addSubcommand(new InitCommand(terminal))
            .addSubcommand(new ReplayCommand(terminal))
            .addSubcommand(new CheckCommand(terminal))
            .addSubcommand(new PlanCommand(terminal))
            .addSubcommand(new ApplyCommand(terminal))
            .addSubcommand(new VerifyCommand(terminal))
            .addSubcommand(new RefusedCommand(terminal))
            .addSubcommand(new BackfillCommand(terminal, spark))
            .addSubcommand(new RebuildCommand(terminal))
            .addSubcommand(new SqlCommand(terminal))
            .addSubcommand(new PurgeCommand(terminal))
            .addSubcommand(new RestoreCommand(terminal))
            .addSubcommand(new CommandLine.HelpCommand())
            .setOut(terminal.out)
            .setErr(terminal.err)
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExecutionExceptionHandler((problem, failed, parsed) -> report(problem, terminal));
    int status;
    try {
      status = command.execute(args);
    } catch (InternalError | ConsumptionStoppedError e) {

      return report(new IllegalStateException(e.getMessage(), e), terminal);
    } catch (OutOfMemoryError | IndexMemoryError e) {
      terminal.note(
          "error: out of memory: " + e.getMessage() + ". JAVA_OPTS=-Xmx8g sets the heap.");
      return ExitCode.FAULT;
    }
    // The reader of a pipe, such as head, may leave once it has enough.
    if (terminal.out.checkError() && terminal.output != Terminal.Output.PIPE) {
      terminal.note("error: cannot write to standard output");
      return ExitCode.FAULT;
    }
    return status;
  }

  private static int report(Exception problem, Terminal terminal) {
    if (problem instanceof Refusal) {
      terminal.note("error: " + problem.getMessage());
      return ExitCode.FOUND_PROBLEMS;
    } else if (problem instanceof Mistake || problem instanceof Fault) {
      terminal.note("error: " + problem.getMessage());
      return problem instanceof Fault ? ExitCode.FAULT : ExitCode.MISTAKE;
    }
    terminal.note("error: " + Text.reason(problem));
    if (Boolean.getBoolean("upsertkit.trace")) {
      problem.printStackTrace(terminal.err);
    } else {
      terminal.note("JAVA_OPTS=-Dupsertkit.trace=true shows the stack trace.");
    }
    return ExitCode.FAULT;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"upsert-kit " + KitVersion.get()};
    }
  }
}
