package org.apache.pinot.segment.local.upsert.kit.cli.input;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.QuoteMode;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;

/** Streams events from CSV with a header row, as programs write it and spreadsheets save it. */
final class CsvEvents {
  private static final Pattern SEPARATOR_LINE = Pattern.compile("(?i)\"?sep=(.)\"?\\s*");
  private static final Pattern EMPTY_ROW = Pattern.compile("[\\s,;]*");

  private static final String SEPARATORS = ",;\t";
  private static final int MOST_TITLE_LINES = 9;

  private final String source;
  private final CsvCells cells;
  private final AtomicLong bytesOfRow = new AtomicLong();
  private long linesBefore;

  private CsvEvents(String source, CsvCells cells) {
    this.source = source;
    this.cells = cells;
  }

  static void read(InputStream in, String source, CsvCells cells, Predicate<InputEvent> sink) {
    try {
      new CsvEvents(source, cells).read(in, sink);
    } catch (IOException e) {
      throw Mistake.unreadable(source, e);
    } catch (UncheckedIOException e) {
      throw Mistake.unreadable(source, Objects.requireNonNull(e.getCause()));
    }
  }

  private void read(InputStream in, Predicate<InputEvent> sink) throws IOException {
    InputStream metered =
        BOMInputStream.builder().setInputStream(in).setAfterRead(this::count).get();
    BufferedReader text =
        new BufferedReader(new InputStreamReader(metered, StandardCharsets.UTF_8.newDecoder()));
    String header = nextLine(text);
    if (header.isEmpty()) {
      return;
    }
    Matcher stated = SEPARATOR_LINE.matcher(header);
    header =
        findHeader(
            stated.matches() ? nextLine(text) : header,
            text,
            stated.matches() ? stated.group(1) : SEPARATORS);
    char separator = stated.matches() ? stated.group(1).charAt(0) : separatorOf(header);
    // Only this mode tells an empty field, which is NULL, from "".
    CSVFormat format =
        CSVFormat.DEFAULT
            .builder()
            .setDelimiter(separator)
            .setIgnoreSurroundingSpaces(true)
            .setIgnoreEmptyLines(false)
            .setQuoteMode(QuoteMode.ALL_NON_NULL)
            .get();
    List<String> names = namesIn(CSVParser.parse(header, format).getRecords().get(0));
    CSVParser rows = format.parse(text);
    long line = linesBefore + 1;
    for (CSVRecord row : rows) {
      bytesOfRow.set(0);
      if (row.stream().anyMatch(StringUtils::isNotEmpty)
          && !sink.test(eventOf(row, names, line, separator))) {
        return;
      }
      line = linesBefore + rows.getCurrentLineNumber() + 1;
    }
  }

  /** Passes over a title, whose lines name no column of the table. */
  private String findHeader(String first, BufferedReader text, String separators)
      throws IOException {
    String line = first;
    for (int tried = 0; tried <= MOST_TITLE_LINES && !line.isEmpty(); tried++) {
      if (Splitter.on(CharMatcher.anyOf(separators))
          .trimResults(CharMatcher.anyOf("\" "))
          .splitToStream(line)
          .map(cells::fieldNamed)
          .anyMatch(cells::reads)) {
        return line;
      }
      line = nextLine(text);
    }
    throw new Mistake(
        source
            + ": its header names no column of the table; the columns' names must be within the"
            + " first "
            + (MOST_TITLE_LINES + 1)
            + " lines");
  }

  private void count(int bytes) {
    if (bytesOfRow.addAndGet(bytes) > JsonText.MAX_BYTES) {
      throw new Mistake(
          source
              + " has a row longer than the limit of "
              + Text.bytes(JsonText.MAX_BYTES)
              + "; is a quote left open?");
    }
  }

  /** Empty at the end of the file. */
  private String nextLine(BufferedReader text) throws IOException {
    for (String line = text.readLine(); line != null; line = text.readLine()) {
      linesBefore++;
      if (!EMPTY_ROW.matcher(line).matches()) {
        return line;
      }
    }
    return "";
  }

  private char separatorOf(String header) {
    String bare = header.replaceAll("\"[^\"]*\"", "");
    int[] found = SEPARATORS.chars().filter(each -> bare.indexOf(each) >= 0).toArray();
    if (found.length > 1) {
      throw new Mistake(
          source
              + ": its header has more than one of comma, semicolon and tab; keep one as the"
              + " separator");
    }
    return found.length == 0 ? ',' : (char) found[0];
  }

  private List<String> namesIn(CSVRecord header) {
    List<String> names = new ArrayList<>();
    for (String typed : header) {
      String name = cells.fieldNamed(StringUtils.stripToEmpty(typed));
      if (!name.isEmpty() && names.contains(name)) {
        throw new Mistake(source + ": its header names '" + name + "' twice");
      }
      names.add(name);
    }
    return names;
  }

  private InputEvent eventOf(CSVRecord row, List<String> names, long line, char separator) {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < Math.max(row.size(), names.size()); i++) {
      String name = i < names.size() ? names.get(i) : "";
      String cell = i < row.size() ? row.get(i) : null;
      if (name.isEmpty() && StringUtils.isNotEmpty(cell)) {
        return InputEvent.unreadable(
            line,
            "field "
                + (i + 1)
                + " has no name in the header; put quotes around text that holds the separator");
      } else if (!name.isEmpty() && i >= row.size()) {
        return InputEvent.unreadable(
            line,
            "it has " + Text.count(row.size(), "field") + ", and the header has " + names.size());
      }
      try {
        if (!name.isEmpty()) {
          fields.put(name, cell == null ? null : cells.valueOf(name, cell, separator));
        }
      } catch (IllegalArgumentException e) {
        return InputEvent.unreadable(line, name + ": '" + cell + "' " + e.getMessage());
      }
    }
    return InputEvent.of(line, fields);
  }
}
