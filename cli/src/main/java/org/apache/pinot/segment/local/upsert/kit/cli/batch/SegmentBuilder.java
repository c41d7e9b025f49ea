package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.collect.Iterators;
import java.io.File;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.pinot.segment.local.upsert.kit.release.PinotCalls;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.apache.pinot.segment.spi.creator.SegmentGeneratorConfig;
import org.apache.pinot.spi.config.table.SegmentZKPropsConfig;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.data.readers.RecordReader;
import org.apache.pinot.spi.data.readers.RecordReaderConfig;
import org.jspecify.annotations.Nullable;

/** Makes Pinot segments of finished rows. */
public final class SegmentBuilder {
  private final RowForm form;
  private final Workshop workshop;

  public SegmentBuilder(RowForm form, Workshop workshop) {
    this.form = form;
    this.workshop = workshop;
  }

  /** Sorts them if the table has a sorted column. Gives the directory, alone in the one above. */
  Path build(String name, List<Entry> rows) {
    List<String> sortedBy = form.table.config().getIndexingConfig().getSortedColumn();
    int column =
        sortedBy == null || sortedBy.isEmpty() ? RowForm.NONE : form.columnNamed(sortedBy.get(0));
    List<Entry> sorted =
        column == RowForm.NONE
            ? rows
            : rows.stream()
                .map(row -> Map.entry(form.valueOrDefault(form.decode(row), column), row))
                .sorted(Map.Entry.comparingByKey(Values::compare))
                .map(Map.Entry::getValue)
                .toList();
    return build(name, () -> Iterators.transform(sorted.iterator(), form::decode), null, null);
  }

  /** The rows are read twice. A segment that has a stream's name needs its offsets. */
  public Path build(
      String name,
      Iterable<@Nullable Object[]> rows,
      @Nullable String startOffset,
      @Nullable String endOffset) {
    Path directory = workshop.newDirectory();
    SegmentGeneratorConfig config =
        new SegmentGeneratorConfig(form.table.config(), form.table.schema());
    config.setOutDir(directory.toString());
    config.setSegmentName(name);
    config.setSegmentTimeValueCheck(false);
    config.setContinueOnError(false);
    if (startOffset != null && endOffset != null) {
      SegmentZKPropsConfig offsets = new SegmentZKPropsConfig();
      offsets.setStartOffset(startOffset);
      offsets.setEndOffset(endOffset);
      config.setSegmentZKPropsConfig(offsets);
    }
    try {
      PinotCalls.buildAsTheyAre(config, new Rows(rows));
    } catch (Exception e) {
      throw new IllegalStateException("Cannot build segment " + name, e);
    }
    return directory.resolve(name);
  }

  @SuppressWarnings("serial") // Pinot's interface is serializable, and this is never sent.
  private final class Rows implements RecordReader {
    private final Iterable<@Nullable Object[]> all;
    private Iterator<@Nullable Object[]> rest;

    Rows(Iterable<@Nullable Object[]> all) {
      this.all = all;
      rest = all.iterator();
    }

    @Override
    public void init(
        File file, @Nullable Set<String> fields, @Nullable RecordReaderConfig config) {}

    @Override
    public boolean hasNext() {
      return rest.hasNext();
    }

    @Override
    public GenericRow next(GenericRow reuse) {
      return form.fill(rest.next(), reuse);
    }

    @Override
    public void rewind() {
      rest = all.iterator();
    }

    @Override
    public void close() {}
  }
}
