package org.apache.pinot.segment.local.upsert.kit.cli.io;

import static java.util.stream.Collectors.joining;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** Prints rows as they come, in one of the output formats. A null cell is NULL. */
public abstract class RowPrinter implements AutoCloseable {
  public enum Format {
    TABLE,
    CSV,
    JSON;

    public RowPrinter printer(Terminal terminal, List<String> columns) {
      PrintWriter out = terminal.out;
      return switch (this) {
        case TABLE -> new Aligned(out, columns);
        case CSV -> new Csv(out, columns, terminal.output == Terminal.Output.TERMINAL);
        case JSON -> new JsonArray(out, columns);
      };
    }
  }

  final PrintWriter out;

  private RowPrinter(PrintWriter out) {
    this.out = out;
  }

  /** For a table among the notes. */
  public static RowPrinter aligned(PrintWriter out, List<String> columns) {
    return new Aligned(out, columns);
  }

  public abstract void print(List<?> row);

  @Override
  public void close() {}

  private static final class Aligned extends RowPrinter {
    private static final int ROWS_MEASURED = 1000;
    private static final int WIDEST_PADDING = 60;

    private final List<List<String>> held = new ArrayList<>();
    private final int[] widths;
    private boolean measured;

    Aligned(PrintWriter out, List<String> columns) {
      super(out);
      widths = new int[columns.size()];
      held.add(cells(columns));
    }

    @Override
    public void print(List<?> row) {
      held.add(cells(row));
      if (held.size() >= ROWS_MEASURED) {
        close();
      }
    }

    @Override
    public void close() {
      if (!measured) {
        measured = true;
        for (List<String> row : held) {
          Arrays.setAll(
              widths, i -> Math.max(widths[i], Math.min(width(row.get(i)), WIDEST_PADDING)));
        }
        held.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toList());
      }
      for (List<String> row : held) {
        out.println(
            IntStream.range(0, widths.length)
                .mapToObj(i -> padded(row, i))
                .collect(joining("  "))
                .stripTrailing());
      }
      held.clear();
    }

    private String padded(List<String> row, int column) {
      return row.get(column) + " ".repeat(Math.max(0, widths[column] - width(row.get(column))));
    }

    private static List<String> cells(List<?> row) {
      return row.stream()
          .map(cell -> cell == null ? "null" : Text.printable(Text.of(cell)))
          .toList();
    }

    private static int width(String text) {
      // Picocli knows which characters are double width, but takes @ for markup.
      return StringUtils.isAsciiPrintable(text)
          ? text.length()
          : CommandLine.Help.Ansi.OFF.text(text.replace('@', 'a')).getCJKAdjustedLength();
    }
  }

  private static final class Csv extends RowPrinter {
    /** What a spreadsheet would run. Signed numbers and telephone numbers are left alone. */
    private static final Pattern FORMULA = Pattern.compile("\\s*([=@]|[+-](?![\\d ().-]*$))");

    private final boolean escapes;

    Csv(PrintWriter out, List<String> columns, boolean escapes) {
      super(out);
      this.escapes = escapes;
      print(columns);
    }

    @Override
    public void print(List<?> row) {
      out.println(row.stream().map(this::cell).collect(joining(",")));
    }

    private String cell(@Nullable Object value) {
      if (value == null) {
        return "";
      }
      String text = escapes ? Text.printable(Text.of(value)) : Text.of(value);
      if (value instanceof String && FORMULA.matcher(text).lookingAt()) {
        text = "'" + text;
      }
      // Readers pass over the spaces around a value that has no quotes.
      return text.isEmpty() || !text.equals(text.strip())
          ? '"' + text.replace("\"", "\"\"") + '"'
          : StringEscapeUtils.escapeCsv(text);
    }
  }

  private static final class JsonArray extends RowPrinter {
    private final List<String> names;
    private String separator = "\n";

    JsonArray(PrintWriter out, List<String> columns) {
      super(out);
      names = columns.stream().map(JsonText::write).toList();
      out.print("[");
    }

    @Override
    public void print(List<?> row) {
      out.print(
          IntStream.range(0, names.size())
              .mapToObj(i -> names.get(i) + ":" + JsonText.write(row.get(i)))
              .collect(joining(",", separator + "{", "}")));
      separator = ",\n";
    }

    @Override
    public void close() {
      out.println("\n]");
    }
  }
}
