package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.Objects;
import org.apache.pinot.segment.local.upsert.kit.merge.StoredRow;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/**
 * One merge in progress. It reads the event and the stored row at most once a column, and holds all
 * changes back until {@link #commit}, so that a refused event leaves nothing behind.
 */
public final class Draft {
  /** Stands for NULL in the arrays, where Java's null means "not read" or "not changed". */
  private static final class Null {
    final @Nullable Object standIn;

    Null(@Nullable Object standIn) {
      this.standIn = standIn;
    }
  }

  private static final Null NULL = new Null(null);

  /** Where the value that a rule is fed comes from, if not from the event's own column. */
  private enum Source {
    COMPUTED,
    UNAVAILABLE
  }

  /** An event's number can make it late where its time alone does not. */
  public EventKind kind;

  /** Whether Pinot takes the event for the older row, as it came. */
  public final boolean losesByTime;

  final GenericRow event;
  final @Nullable StoredRow storedRow;
  private final boolean live;
  private final @Nullable Placeholder placeholder;
  private final @Nullable Object[] incoming;
  private final @Nullable Object[] stored;
  private final @Nullable Object[] changes;

  private @Nullable Source @Nullable [] sources;

  /** Present if the table has a state column. */
  @Nullable Ledger ledger;

  /** Whether the event takes its values back. */
  boolean retracts;

  /** Whether an input's expression has read the placeholder. */
  boolean readUnavailable;

  private boolean dependedOnOrder;

  public Draft(
      int columnCount,
      EventKind kind,
      GenericRow event,
      @Nullable StoredRow storedRow,
      @Nullable Placeholder placeholder) {
    this.kind = kind;
    losesByTime = kind.isLate();
    this.event = event;
    this.storedRow = storedRow;
    this.placeholder = placeholder;
    live = storedRow != null && !storedRow.isDeleted();
    incoming = new Object[columnCount];
    stored = new Object[columnCount];
    changes = new Object[columnCount];
  }

  /** Whether there is a row to merge onto; a tombstone is none. */
  public boolean hasPrevious() {
    return live;
  }

  /** The event's value as it came, or what has been fed in its place. */
  public @Nullable Object incoming(Column column) {
    Object value = incoming[column.position];
    if (value == null) {
      value = wrap(event.isNullValue(column.name) ? null : event.getValue(column.name));
      incoming[column.position] = value;
    }
    return value == NULL ? null : value;
  }

  /** Whether the event says only that the column is unchanged. */
  public boolean isUnavailable(Column column) {
    Source source = sourceOf(column);
    if (source != null) {
      return source == Source.UNAVAILABLE;
    }
    return placeholder != null && placeholder.matches(column, incoming(column), event);
  }

  /** The event's value for an input's expression, which has no result if it meets a placeholder. */
  public @Nullable Object readForInput(Column column) {
    readUnavailable |= isUnavailable(column);
    return available(column);
  }

  /** Replaces the event's value, for the rule and for the row. */
  void feed(Column column, @Nullable Object value, boolean unavailable) {
    if (sources == null) {
      sources = new Source[changes.length];
    }
    sources[column.position] = unavailable ? Source.UNAVAILABLE : Source.COMPUTED;
    incoming[column.position] = wrap(value);
    changes[column.position] = wrap(value);
  }

  private @Nullable Source sourceOf(Column column) {
    return sources == null ? null : sources[column.position];
  }

  Ledger ledger() {
    return Objects.requireNonNull(ledger);
  }

  /** Notes that a late event has met something whose result depends on the order of events. */
  public void noteDependenceOnOrder() {
    dependedOnOrder = true;
  }

  public boolean dependedOnOrder() {
    return dependedOnOrder;
  }

  /** The value by which Pinot orders the stored row, which for a NULL is the default. */
  @Nullable Object storedComparison(Column column) {
    return storedRow == null ? null : column.fromSegment(storedRow.valueOrDefault(column.position));
  }

  /** The event's value, unless that is the placeholder. */
  public @Nullable Object available(Column column) {
    return isUnavailable(column) ? null : incoming(column);
  }

  /** The stored row's value, even if the row is a tombstone. */
  public @Nullable Object stored(Column column) {
    Object value = stored[column.position];
    if (value == null) {
      value = wrap(storedRow == null ? null : column.fromSegment(storedRow.value(column.position)));
      stored[column.position] = value;
    }
    return value == NULL ? null : value;
  }

  /** The value to merge onto. */
  public @Nullable Object previous(Column column) {
    return live ? stored(column) : null;
  }

  boolean storedRowHas(Column column) {
    return storedRow != null && storedRow.has(column.position);
  }

  /** The value that the row will have. */
  public @Nullable Object merged(Column column) {
    Object change = changes[column.position];
    if (change == null) {
      return incoming(column);
    }
    return change instanceof Null ? null : change;
  }

  public void set(Column column, @Nullable Object value) {
    boolean isInEvent = value == incoming(column) && sourceOf(column) == null;
    changes[column.position] = isInEvent ? null : wrap(value);
  }

  /** Sets a computed value. One that the row already holds is carried, whatever the limits. */
  public void setComputed(Column column, @Nullable Object value) {
    boolean unchanged = value != null && Objects.deepEquals(value, stored[column.position]);
    set(column, unchanged ? stored(column) : column.toStored(value));
  }

  void keepPrevious(Column column) {
    set(column, previous(column));
  }

  /** Gives the row a stored comparison value, down to the default that orders a NULL. */
  public void carryComparison(Column column) {
    Object value = stored(column);
    if (value == null && storedRow != null) {
      changes[column.position] = new Null(storedComparison(column));
    } else {
      set(column, value);
    }
  }

  public void commit(Column[] columns) {
    for (int i = 0; i < changes.length; i++) {
      Object change = changes[i];
      if (change instanceof Null) {
        Object standIn = ((Null) change).standIn;
        event.putDefaultNullValue(columns[i].name, standIn != null ? standIn : columns[i].standIn);
      } else if (change != null) {
        event.putValue(columns[i].name, change);
        if (incoming[i] == NULL || sourceOf(columns[i]) != null) {
          event.removeNullValueField(columns[i].name);
        }
      }
    }
  }

  private static Object wrap(@Nullable Object value) {
    return value == null ? NULL : value;
  }
}
