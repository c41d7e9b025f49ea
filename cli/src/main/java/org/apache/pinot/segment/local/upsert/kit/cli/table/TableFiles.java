package org.apache.pinot.segment.local.upsert.kit.cli.table;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that name a table's files. */
public final class TableFiles {
  @Parameters(
      arity = "0..1",
      paramLabel = "DIR",
      description = "A folder with table.json, schema.json and events.jsonl.")
  private @Nullable Path location;

  @Option(
      names = "--table",
      paramLabel = "FILE",
      description =
          "The table config: as for POST /tables, as GET /tables/NAME returns it, or a"
              + " tableConfigs document.")
  private @Nullable Path table;

  @Option(names = "--schema", paramLabel = "FILE", description = "The schema.")
  private @Nullable Path schema;

  public static TableFiles in(Path folder) {
    TableFiles files = new TableFiles();
    files.location = folder;
    return files;
  }

  /** The upsert tables in the config: one, or both halves of a hybrid table, REALTIME first. */
  public List<TableDefinition> read(PinotRelease release) {
    TableDocument document =
        new TableDocument(table != null ? table : tableAt(location()), release);
    if (schema != null) {
      return document.withSchema(schema);
    }
    return document.hasSchema()
        ? document.withOwnSchema()
        : document.withSchema(file("schema.json"));
  }

  /** For a folder or a name that was written after a list of files, and so taken for one. */
  public void takeFromEndOf(List<String> files) {
    if (location == null && table == null && files.size() > 1) {
      location = Path.of(files.remove(files.size() - 1));
    }
  }

  /** A file in DIR or, without one, beside the table config. */
  public Path file(String name) {
    Path place = location();
    return Files.isDirectory(place) ? place.resolve(name) : place.resolveSibling(name);
  }

  /** With a controller, the parameter is a table's name in place of a folder. */
  public String tableName() {
    if (location == null || table != null || schema != null) {
      throw new Mistake(
          "with --controller, give the table's name, and neither --table nor --schema");
    }
    return location.toString();
  }

  public static Path tableAt(Path place) {
    return Files.isDirectory(place) ? place.resolve("table.json") : place;
  }

  private Path location() {
    Path place = location != null ? location : table;
    if (place == null) {
      throw new Mistake(
          "name a folder with table.json and schema.json, or use --table and --schema");
    }
    if (!Files.exists(place)) {
      throw new Mistake("there is no file or folder " + place);
    }
    return place;
  }
}
