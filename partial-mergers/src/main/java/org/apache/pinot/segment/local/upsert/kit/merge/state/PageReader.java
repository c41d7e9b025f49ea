package org.apache.pinot.segment.local.upsert.kit.merge.state;

import org.apache.pinot.segment.local.upsert.kit.merge.StoredRow;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.jspecify.annotations.Nullable;

/** Reads the states of pages. One that is gone or damaged is missing. */
public final class PageReader {
  final @Nullable Pages pages;
  private final Column column;

  public PageReader(@Nullable StoredRow stored, Column stateColumn) {
    pages = stored instanceof Pages.Source ? ((Pages.Source) stored).pages() : null;
    column = stateColumn;
  }

  public @Nullable StoredRow rowOf(long name) {
    return pages == null ? null : pages.find(name);
  }

  @Nullable RowState stateOf(long name) {
    StoredRow row = rowOf(name);
    Object bytes = row == null ? null : row.value(column.position);
    return bytes instanceof byte[] && StateFormat.isIntact((byte[]) bytes)
        ? StateFormat.read((byte[]) bytes, column.name)
        : null;
  }
}
