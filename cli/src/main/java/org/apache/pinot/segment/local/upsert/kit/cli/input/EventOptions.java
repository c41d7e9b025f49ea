package org.apache.pinot.segment.local.upsert.kit.cli.input;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The arguments that name files of events. */
public final class EventOptions {
  @Option(
      names = "--events",
      arity = "1..*",
      paramLabel = "FILE",
      description = "Files or folders of events; - is standard input.")
  public List<String> names = new ArrayList<>();

  @Option(
      names = "--input-format",
      paramLabel = "FORMAT",
      description =
          "json, kcat, csv, avro, parquet or orc (default: by the file's extension, or json).")
  public @Nullable InputFormat format;

  /** A folder stands for its files. */
  public List<EventFile> files(TableDefinition table, Terminal terminal) {
    return files(EventFile.cellsOf(table), terminal);
  }

  /** The same, where there is no table yet. */
  public List<EventFile> files(CsvCells cells, Terminal terminal) {
    return InputFiles.in(names.stream().map(Path::of).toList()).stream()
        .map(file -> new EventFile(file.toString(), file, format, cells, terminal.in))
        .toList();
  }
}
