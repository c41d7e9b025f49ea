package org.apache.pinot.segment.local.upsert.kit.cli.cluster;

import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableFiles;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The argument that names a cluster's controller. */
public final class ControllerOption {
  private final Terminal terminal;

  @Option(
      names = "--controller",
      paramLabel = "URL",
      description =
          "The controller, such as https://pinot.example.com:9000. "
              + Controller.TOKEN_VARIABLE
              + " holds its token.")
  private @Nullable String url;

  public ControllerOption(Terminal terminal) {
    this.terminal = terminal;
  }

  public boolean isGiven() {
    return url != null;
  }

  public Controller connect() {
    if (url == null) {
      throw new Mistake("name the cluster with --controller URL");
    }
    return new Controller(url, terminal.environment.getOrDefault(Controller.TOKEN_VARIABLE, ""));
  }

  /** The table on the controller or, without one, in the files. */
  public List<TableDefinition> read(TableFiles files, PinotRelease release) {
    if (!isGiven()) {
      return files.read(release);
    }
    String name = files.tableName();
    return new RunningTable(connect(), name, release).definitions();
  }
}
