package org.apache.pinot.segment.local.upsert.kit.cli.check;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ExitCode;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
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
      "",
      "Exits with 0 when there is no error, 1 when there is one or the change needs a",
      "new table, and 2 when a file cannot be read."
    })
public final class CheckCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin private final TableFiles files = new TableFiles();
  @Mixin private final ReleaseOption release = new ReleaseOption();

  @Option(
      names = "--against",
      paramLabel = "OLD_TABLE",
      description =
          "The running table's config, or a folder with it and its schema. Says whether the change"
              + " is safe, needs a restart, or needs a new table.")
  private @Nullable Path against;

  public CheckCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    boolean passed = true;
    for (TableDefinition table : files.read(release.get())) {
      passed &= check(table) && (against == null || canReplace(against, table));
    }
    return passed ? ExitCode.OK : ExitCode.FOUND_PROBLEMS;
  }

  private boolean check(TableDefinition table) {
    List<Finding> findings = ConfigChecks.of(table);
    findings.forEach(finding -> finding.lines().forEach(this::print));
    long errors = findings.stream().filter(Finding::isError).count();
    print(
        table.config().getTableName()
            + ": "
            + Text.count(errors, "error")
            + ", "
            + Text.count(findings.size() - errors, "warning"));
    return errors == 0;
  }

  private boolean canReplace(Path oldPlace, TableDefinition table) {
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
    TableChange change = new TableChange(old, table);
    change.differences().forEach(difference -> print("changed: " + difference));
    print(change.need().verdict);
    return change.need() != TableChange.Need.NEW_TABLE;
  }

  private void print(String line) {
    terminal.out.println(Text.printable(line));
  }
}
