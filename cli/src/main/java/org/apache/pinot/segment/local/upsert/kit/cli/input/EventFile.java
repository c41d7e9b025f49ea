package org.apache.pinot.segment.local.upsert.kit.cli.input;

import java.io.InputStream;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.utils.IngestionUtils;
import org.jspecify.annotations.Nullable;

/** One file of events, as one table reads it. */
public final class EventFile {
  static final String STANDARD_INPUT = "-";

  private final String name;
  private final Path path;
  public final InputFormat format;
  private final CsvCells cells;
  private final InputStream standardInput;

  /** Without a format, the name's extension decides. */
  public EventFile(
      String name,
      Path path,
      @Nullable InputFormat format,
      TableDefinition table,
      InputStream standardInput) {
    this(name, path, format, cellsOf(table), standardInput);
  }

  EventFile(
      String name,
      Path path,
      @Nullable InputFormat format,
      CsvCells cells,
      InputStream standardInput) {
    this.name = name;
    this.path = path;
    this.format = format != null ? format : InputFormat.of(name);
    this.cells = cells;
    this.standardInput = standardInput;
  }

  static CsvCells cellsOf(TableDefinition table) {
    Set<String> fields = IngestionUtils.getFieldsForRecordExtractor(table.config(), table.schema());
    return new CsvCells(
        fields.isEmpty() ? table.columns() : fields, table.schema()::getFieldSpecFor);
  }

  /** Hands its events to the sink, until that returns false. */
  public void readLazily(Predicate<LazyEvent> sink) {
    if (name.equals(STANDARD_INPUT)) {
      format.readLazily(standardInput, toString(), cells, sink);
    } else {
      format.readLazily(path, name, cells, sink);
    }
  }

  @Override
  public String toString() {
    return name.equals(STANDARD_INPUT) ? "standard input" : name;
  }
}
