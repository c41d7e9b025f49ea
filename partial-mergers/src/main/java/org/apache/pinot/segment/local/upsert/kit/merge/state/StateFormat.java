package org.apache.pinot.segment.local.upsert.kit.merge.state;

import java.nio.BufferUnderflowException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Version 1 of the state column's bytes. They are stored data, so a change needs a new version. */
public final class StateFormat {
  private static final int VERSION = 1;

  /** Enough for most ids and times, so that the buffer seldom grows. */
  private static final int USUAL_ENTRY_BYTES = 12;

  private StateFormat() {}

  /** About the bytes of a state with whole-number times. */
  public static long estimate(long hashedIds, long runs, long columns, long columnTimes) {
    return 14 + 11 * hashedIds + 6 * runs + 5 * columns + 3 * columnTimes;
  }

  public static byte[] write(RowState state) {
    int entries = 2 + state.columns.size();
    for (AppliedIds ids : state.ids) {
      entries += ids.runs.size();
    }
    StateOutput out = new StateOutput(entries * USUAL_ENTRY_BYTES);
    out.number(VERSION);
    out.time(state.rowTime);
    out.time(state.fence);
    out.number(state.ids.size());
    for (AppliedIds ids : state.ids) {
      write(ids, out);
    }
    out.number(state.columns.size());
    state.columns.forEach(
        (tag, column) -> {
          out.int32(tag);
          out.number(column.times.size() * 2L + (column.cleared == null ? 0 : 1));
          if (column.cleared != null) {
            out.time(column.cleared);
          }
          column.times.forEach(out::time);
        });
    return out.toBytes();
  }

  private static void write(AppliedIds ids, StateOutput out) {
    out.number(ids.runs.size() * 2L + (ids.numbered ? 1 : 0));
    out.time(ids.forgotten);
    long previous = 0;
    for (AppliedIds.Run run : ids.runs) {
      out.time(run.time);
      if (ids.numbered) {
        out.signed(run.first - previous);
        out.number(run.last - run.first);
        previous = run.last;
      } else {
        out.int64(run.first);
      }
    }
  }

  /**
   * Reads a state; no bytes are an empty one.
   *
   * @throws IllegalStateException when the version is unknown or the bytes are damaged
   */
  public static RowState read(byte[] bytes, String column) {
    RowState state = new RowState();
    if (bytes.length == 0) {
      return state;
    }
    if (bytes[0] != VERSION) {
      throw new IllegalStateException(
          "A row's state in column '"
              + column
              + "' has version "
              + Byte.toUnsignedInt(bytes[0])
              + ", and this kit reads version "
              + VERSION
              + ". Install the kit that wrote it, or name a column that holds nothing else");
    }
    try {
      read(new StateInput(bytes), state);
      return state;
    } catch (BufferUnderflowException | IllegalArgumentException e) {
      throw new IllegalStateException(
          "A row's state in column '" + column + "' is damaged. Replace the row by an upload", e);
    }
  }

  private static void read(StateInput in, RowState state) {
    in.number();
    state.rowTime = in.optionalTime();
    state.fence = in.optionalTime();
    for (int i = in.count(in.number()); i > 0; i--) {
      state.ids.add(readIds(in));
    }
    for (int i = in.count(in.number()); i > 0; i--) {
      int tag = in.int32();
      long header = in.number();
      Object cleared = (header & 1) == 0 ? null : in.time();
      Object[] times = new Object[in.count(header >>> 1)];
      Arrays.setAll(times, unused -> in.time());
      state.columns.put(tag, new ColumnTimes(Arrays.asList(times), cleared));
    }
    in.requireEnd();
  }

  private static AppliedIds readIds(StateInput in) {
    long header = in.number();
    boolean numbered = (header & 1) != 0;
    Object forgotten = in.optionalTime();
    int count = in.count(header >>> 1);
    List<AppliedIds.Run> runs = new ArrayList<>(count + 1);
    long last = 0;
    for (int i = 0; i < count; i++) {
      Object time = in.time();
      long first = numbered ? last + in.signed() : in.int64();
      last = numbered ? first + in.number() : first;
      runs.add(new AppliedIds.Run(first, last, time));
    }
    return new AppliedIds(numbered, runs, forgotten);
  }
}
