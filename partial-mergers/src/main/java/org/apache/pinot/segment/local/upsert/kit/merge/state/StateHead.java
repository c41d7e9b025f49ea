package org.apache.pinot.segment.local.upsert.kit.merge.state;

import java.nio.BufferUnderflowException;
import org.jspecify.annotations.Nullable;

/** The first fields of a state, which a load reads of every row. It checks nothing. */
public final class StateHead {
  /** For a row whose state is of version 1, or is none. */
  public static final StateHead NONE = new StateHead(0, 0, false, false);

  /** See {@link RowState#writes}; 0 if that is not known. */
  public final long writes;

  /** 0 unless the row is a page. */
  public final long pageName;

  /** Whether a delete has made pages of the row's key useless. */
  public final boolean releasesPages;

  final boolean beganMidway;

  StateHead(long writes, long pageName, boolean releasesPages, boolean beganMidway) {
    this.beganMidway = beganMidway;
    this.writes = writes;
    this.pageName = pageName;
    this.releasesPages = releasesPages;
  }

  /** Orders two states of one key by their age; 0 if they do not tell. */
  public int compareAge(StateHead other) {
    return writes == 0 || other.writes == 0 || beganMidway != other.beganMidway
        ? 0
        : Long.compare(writes, other.writes);
  }

  public static StateHead of(@Nullable Object state) {
    try {
      return state instanceof byte[] ? StateFormat.readHead((byte[]) state) : NONE;
    } catch (BufferUnderflowException | IllegalArgumentException damaged) {
      return NONE;
    }
  }
}
