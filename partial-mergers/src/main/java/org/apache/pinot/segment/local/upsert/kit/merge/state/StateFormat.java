package org.apache.pinot.segment.local.upsert.kit.merge.state;

import com.google.common.base.Preconditions;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * The state column's bytes. They are stored data, so a change needs a new version. It writes
 * version 2, and reads version 1 too.
 */
public final class StateFormat {
  private static final int FIRST_VERSION = 1;
  private static final int VERSION = 2;
  private static final int IS_PAGE = 1;
  private static final int RELEASES_PAGES = 2;
  private static final int BEGAN_MIDWAY = 4;

  /** Enough for most ids and times, so that the buffer seldom grows. */
  private static final int USUAL_ENTRY_BYTES = 12;

  private StateFormat() {}

  public static byte[] write(RowState state) {
    int entries = 4 + state.columns.size() + state.log.size();
    for (AppliedIds ids : state.ids) {
      entries += ids.runs.size() + ids.recent.bytes.length / USUAL_ENTRY_BYTES;
    }
    StateOutput out = new StateOutput(entries * USUAL_ENTRY_BYTES);
    out.number(VERSION);
    out.number(
        (state.name == 0 ? 0 : IS_PAGE)
            | (state.released == null ? 0 : RELEASES_PAGES)
            | (state.beganMidway ? BEGAN_MIDWAY : 0));
    out.number(state.writes);
    if (state.name != 0) {
      out.int64(state.name);
    }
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
    writeHistory(state, out);
    out.int32(0);
    byte[] bytes = out.toBytes();
    ByteBuffer.wrap(bytes).putInt(bytes.length - Integer.BYTES, checksumOf(bytes));
    return bytes;
  }

  private static void writeHistory(RowState state, StateOutput out) {
    out.time(state.oldest);
    if (state.released != null) {
      out.time(state.released);
      out.number(state.writesAtRelease);
    }
    out.number(state.pages);
    if (state.pages > 0) {
      out.int64(state.lastPage);
      out.time(state.lastPageTime);
    }
    for (AppliedIds ids : state.ids) {
      if (state.name != 0) {
        out.number(ids.leaving);
      }
      out.time(ids.paged);
      if (ids.paged != null && ids.numbered) {
        out.signed(ids.highestPaged);
      } else if (ids.paged != null) {
        out.bytes(ids.recent.bytes);
      }
    }
    boolean hasLog = state.logTag != 0 || state.unlogged != null;
    out.number(hasLog ? state.log.size() + 1L : 0);
    if (hasLog) {
      out.int32(state.logTag);
      out.time(state.unlogged);
      for (LoggedEvent event : state.log) {
        out.time(event.time);
        out.number(event.retracts ? 1 : 0);
        out.bytes(event.values);
      }
    }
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
    if (bytes[0] != VERSION && bytes[0] != FIRST_VERSION) {
      throw new IllegalStateException(
          "A row's state in column '"
              + column
              + "' has version "
              + Byte.toUnsignedInt(bytes[0])
              + ", and this kit reads up to version "
              + VERSION
              + ". Install the kit that wrote it, or name a column that holds nothing else");
    }
    try {
      boolean isFirstVersion = bytes[0] == FIRST_VERSION;
      Preconditions.checkArgument(isFirstVersion || isIntact(bytes), "the checksum differs");
      StateInput in =
          new StateInput(
              bytes, bytes.length - (isFirstVersion ? 0 : Integer.BYTES), !isFirstVersion);
      in.number();
      StateHead head = isFirstVersion ? StateHead.NONE : readHead(in);
      state.writes = head.writes;
      state.name = head.pageName;
      state.beganMidway = head.beganMidway;
      readRow(in, state);
      if (!isFirstVersion) {
        readHistory(in, state, head.releasesPages);
      }
      in.requireEnd();
      return state;
    } catch (BufferUnderflowException | IllegalArgumentException e) {
      throw new IllegalStateException(
          "A row's state in column '" + column + "' is damaged. Replace the row by an upload", e);
    }
  }

  /** Whether it is of version 2, and has its checksum. */
  public static boolean isIntact(byte[] bytes) {
    return bytes.length > Integer.BYTES
        && bytes[0] == VERSION
        && ByteBuffer.wrap(bytes).getInt(bytes.length - Integer.BYTES) == checksumOf(bytes);
  }

  private static int checksumOf(byte[] bytes) {
    CRC32C checksum = new CRC32C();
    checksum.update(bytes, 0, bytes.length - Integer.BYTES);
    return (int) checksum.getValue();
  }

  static StateHead readHead(byte[] bytes) {
    StateInput in = new StateInput(bytes, bytes.length, true);
    return bytes.length > 0 && in.number() == VERSION ? readHead(in) : StateHead.NONE;
  }

  private static StateHead readHead(StateInput in) {
    long flags = in.number();
    long writes = in.number();
    return new StateHead(
        writes,
        (flags & IS_PAGE) == 0 ? 0 : in.int64(),
        (flags & RELEASES_PAGES) != 0,
        (flags & BEGAN_MIDWAY) != 0);
  }

  private static void readHistory(StateInput in, RowState state, boolean releasesPages) {
    state.oldest = in.optionalTime();
    if (releasesPages) {
      state.released = in.time();
      state.writesAtRelease = in.number();
    }
    state.pages = in.number();
    if (state.pages > 0) {
      state.lastPage = in.int64();
      state.lastPageTime = in.optionalTime();
    }
    for (AppliedIds ids : state.ids) {
      ids.leaving = state.name == 0 ? 0 : (int) in.number();
      ids.paged = in.optionalTime();
      if (ids.paged != null && ids.numbered) {
        ids.highestPaged = in.signed();
      } else if (ids.paged != null) {
        ids.recent = new RecentIds(in.bytes());
      }
    }
    int logged = in.count(in.number()) - 1;
    if (logged >= 0) {
      state.logTag = in.int32();
      state.unlogged = in.optionalTime();
    }
    for (int i = 0; i < logged; i++) {
      state.log.add(new LoggedEvent(in.time(), in.number() != 0, in.bytes()));
    }
  }

  private static void readRow(StateInput in, RowState state) {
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
