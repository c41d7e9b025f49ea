package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import org.apache.pinot.segment.local.upsert.kit.merge.StoredRow;
import org.jspecify.annotations.Nullable;

/** A row of a batch, as a merge reads it. */
public class ArrayRow implements StoredRow {
  final RowForm form;
  private final @Nullable Object[] values;

  public ArrayRow(RowForm form, @Nullable Object[] values) {
    this.form = form;
    this.values = values;
  }

  @Override
  public @Nullable Object value(int column) {
    Object value = values[column];
    return value instanceof Object[] array ? array.clone() : value;
  }

  @Override
  public Object valueOrDefault(int column) {
    return form.valueOrDefault(values, column);
  }

  @Override
  public boolean has(int column) {
    return true;
  }

  @Override
  public boolean isDeleted() {
    return form.isDeleted(values);
  }
}
