package org.apache.pinot.segment.local.upsert.kit.merge.state;

import org.jspecify.annotations.Nullable;

/** What one event gave the rules that a late delete must work out again. */
public final class LoggedEvent {
  public final Object time;
  public final boolean retracts;
  final byte[] values;

  LoggedEvent(Object time, boolean retracts, byte[] values) {
    this.time = time;
    this.retracts = retracts;
    this.values = values;
  }

  /** Takes values in Pinot's stored form. */
  public static LoggedEvent of(Object time, boolean retracts, @Nullable Object[] values) {
    return new LoggedEvent(time, retracts, StoredValues.encode(values));
  }

  public @Nullable Object[] values(int count) {
    return StoredValues.decode(values, count);
  }
}
