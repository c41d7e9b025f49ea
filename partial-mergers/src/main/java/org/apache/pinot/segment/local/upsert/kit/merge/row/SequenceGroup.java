package org.apache.pinot.segment.local.upsert.kit.merge.row;

import com.google.common.collect.Comparators;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.state.ColumnTimes;
import org.apache.pinot.segment.local.upsert.kit.merge.state.Times;
import org.apache.pinot.segment.local.upsert.kit.transform.Values;
import org.jspecify.annotations.Nullable;

/**
 * Columns that follow a version of their own. The first version in which two events differ decides,
 * and NULL is the lowest. Equal versions go by time, if that is kept.
 */
public final class SequenceGroup {
  private static final Comparator<@Nullable Object> BY_VERSION =
      Comparator.nullsFirst(Values::compare);
  private static final Comparator<Iterable<Object>> BY_PLACE =
      Comparators.lexicographical(Times::compare);

  private final Column[] versions;
  private final ColumnMerger[] members;
  private final @Nullable LastChange change;
  private final Map<Column, Integer> lagTags;

  /**
   * The tags are of the members that an event can pass by while the group moves on. The state then
   * has the place of such a member's value: its event's versions and time.
   */
  public SequenceGroup(
      List<Column> versions,
      List<ColumnMerger> members,
      @Nullable LastChange change,
      Map<Column, Integer> lagTags) {
    this.versions = versions.toArray(Column[]::new);
    this.members = members.toArray(ColumnMerger[]::new);
    this.change = change;
    this.lagTags = Map.copyOf(lagTags);
  }

  void merge(Draft draft, ClearList.@Nullable Clears clears) {
    Age age = ageOf(draft);
    for (ColumnMerger member : members) {
      Integer tag = age == Age.UNVERSIONED ? null : lagTags.get(member.column);
      member.merge(
          tag == null ? age : ageFor(tag, age, passesBy(member, draft, clears), draft),
          draft,
          clears);
    }
    if (change != null && age == Age.NEWER) {
      change.takeEvent(draft);
    } else if (change != null) {
      change.passEventBy(draft);
    }
  }

  private Age ageOf(Draft draft) {
    boolean hasVersion = false;
    int order = 0;
    for (Column version : versions) {
      Object incoming = draft.available(version);
      hasVersion |= incoming != null;
      order = order != 0 ? order : BY_VERSION.compare(incoming, draft.previous(version));
    }
    if (!hasVersion) {
      return Age.UNVERSIONED;
    }
    return order < 0 || (order == 0 && losesTie(draft)) ? Age.OLDER : Age.NEWER;
  }

  private boolean losesTie(Draft draft) {
    if (change != null) {
      return change.isAfterEvent(draft);
    } else if (draft.ledger == null || !draft.kind.isLate()) {
      return false;
    }
    // With several comparison columns, the group's last event has no time that this one shares.
    draft.noteDependenceOnOrder();
    return true;
  }

  private static boolean passesBy(
      ColumnMerger member, Draft draft, ClearList.@Nullable Clears clears) {
    return draft.retracts
        ? !member.isEmptiedByRetraction()
        : draft.isUnavailable(member.column)
            && (clears == null || !clears.isRequested(member.column));
  }

  /** The event's age for a member that may lag behind its group. */
  private Age ageFor(int tag, Age age, boolean passesBy, Draft draft) {
    Map<Integer, ColumnTimes> columns = draft.ledger().state.columns;
    ColumnTimes lagging = columns.get(tag);
    if (age == Age.NEWER && !passesBy) {
      columns.remove(tag);
    } else if (age == Age.NEWER && lagging == null) {
      columns.put(tag, placeOf(draft::previous, Objects.requireNonNull(change).time(draft)));
    } else if (lagging != null && !passesBy) {
      ColumnTimes place = placeOf(draft::available, draft.ledger().eventTime);
      if (BY_PLACE.compare(place.times, lagging.times) >= 0) {
        columns.put(tag, place);
        return Age.NEWER;
      }
    }
    return age;
  }

  private ColumnTimes placeOf(Function<Column, @Nullable Object> valueOf, @Nullable Object time) {
    List<Object> place = new ArrayList<>(versions.length + 1);
    for (Column version : versions) {
      Object value = valueOf.apply(version);
      place.add(value == null ? Times.Bound.BEFORE_ALL : Times.of(value));
    }
    place.add(time == null ? Times.Bound.BEFORE_ALL : time);
    return new ColumnTimes(place, null);
  }
}
