package org.apache.pinot.segment.local.upsert.kit.cli.check;

import com.fasterxml.jackson.databind.node.ArrayNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.ControllerOption;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ExitCode;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.table.ReleaseOption;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDocument;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableFiles;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "check",
    description = "Validates a table as Pinot and the kit will, and says how to mend it.",
    footer = {
      "  upsert-kit check examples/orders",
      "  upsert-kit check --table table.json --schema schema.json",
      "  upsert-kit check examples/orders --against running-table.json",
      "  upsert-kit check --controller http://localhost:9000 orders --format json",
      "",
      "Exits with 0 when there is no error, 1 when there is one or the change needs a",
      "new table, and 2 when a file cannot be read."
    })
public final class CheckCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin private final TableFiles files = new TableFiles();
  @Mixin private final ControllerOption controller;
  @Mixin private final ReleaseOption release = new ReleaseOption();

  private enum Format {
    TEXT,
    JSON
  }

  @Option(names = "--format", paramLabel = "FORMAT", description = "text (default) or json.")
  private Format format = Format.TEXT;

  @Option(names = "--strict", description = "Exit with 1 for warnings too.")
  private boolean strict;

  @Option(
      names = "--against",
      paramLabel = "OLD_TABLE",
      description =
          "The running table's config, or a folder with it and its schema. Says whether the change"
              + " is safe, or needs apply, a restart or a new table.")
  private @Nullable Path against;

  public CheckCommand(Terminal terminal) {
    this.terminal = terminal;
    controller = new ControllerOption(terminal);
  }

  @Override
  public Integer call() {
    boolean passed = true;
    ArrayNode reports = JsonText.MAPPER.createArrayNode();
    for (TableDefinition table : controller.read(files, release.get())) {
      List<Finding> findings = ConfigChecks.of(table);
      long errors = findings.stream().filter(Finding::isError).count();
      TableChange change = against == null || errors > 0 ? null : changeFrom(against, table);
      CheckReport report = new CheckReport(table.config().getTableName(), findings, errors, change);
      if (format == Format.JSON) {
        reports.add(report.asJson());
      } else {
        report.lines().forEach(terminal::say);
      }
      passed &=
          (strict ? findings.isEmpty() : errors == 0)
              && (change == null || change.need() != TableChange.Need.NEW_TABLE);
    }
    if (format == Format.JSON) {
      terminal.out.println(JsonText.write(reports));
    }
    return passed ? ExitCode.OK : ExitCode.FOUND_PROBLEMS;
  }

  private static TableChange changeFrom(Path oldPlace, TableDefinition table) {
    TableDocument document = new TableDocument(TableFiles.tableAt(oldPlace), table.release());
    Path oldSchema = oldPlace.resolve("schema.json");
    List<TableDefinition> candidates;
    if (document.hasSchema()) {
      candidates = document.withOwnSchema();
    } else if (Files.exists(oldSchema)) {
      candidates = document.withSchema(oldSchema);
    } else {
      candidates = document.withSchema(table.schemaFile());
    }
    TableDefinition old =
        candidates.stream()
            .filter(one -> one.config().getTableType() == table.config().getTableType())
            .findFirst()
            .orElse(candidates.get(0));
    return new TableChange(old, table);
  }
}
