package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.Objects;
import java.util.OptionalInt;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.Replacement;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.transform.EvaluationException;
import org.apache.pinot.segment.local.upsert.kit.transform.Term;
import org.jspecify.annotations.Nullable;

/** Merges one column. This is where a rule meets NULLs, late events and sequence groups. */
public abstract class ColumnMerger {
  public final Column column;

  ColumnMerger(Column column) {
    this.column = column;
  }

  final void merge(Age age, Draft draft, ClearList.@Nullable Clears clears) {
    if (clears != null && clears.decide(this, age, draft)) {
      return;
    }
    if (age == Age.NEWER && draft.retracts && isEmptiedByRetraction()) {
      draft.set(column, null);
    } else if (age == Age.UNVERSIONED || draft.isUnavailable(column)) {
      passBy(draft);
    } else if (draft.retracts) {
      retract(draft, age == Age.OLDER);
    } else if (age == Age.NEWER) {
      newer(draft);
    } else {
      older(draft);
    }
  }

  /** Merges a value that is at least as new as the stored one. */
  abstract void newer(Draft draft);

  /** Merges an older value. */
  abstract void older(Draft draft);

  /** Takes the event's value back. A rule that only chooses keeps what it has. */
  void retract(Draft draft, boolean older) {
    passBy(draft);
  }

  /** For an event that says nothing about the column. */
  void passBy(Draft draft) {
    draft.keepPrevious(column);
  }

  /** Whether a late delete needs each event's value, or else can do with {@link #takeBack}. */
  public boolean needsLog() {
    return true;
  }

  /** Drops what came up to a late delete, from a row whose newest event came after it. */
  void takeBack(Draft draft, Object delete) {}

  /** Under which the state has the times of the column's values. */
  OptionalInt timeTag() {
    return OptionalInt.empty();
  }

  /** Whether a retraction that is at least as new as the stored value leaves NULL. */
  boolean isEmptiedByRetraction() {
    return false;
  }

  /** Whether in a sequence group it has the value of the one event whose version is highest. */
  public boolean followsItsGroup() {
    return false;
  }

  /** Whether a key's first row can skip this merger. */
  boolean leavesFirstRowAlone() {
    return false;
  }

  /** A retraction moves a group's version too, so that no older event fills the group again. */
  public static ColumnMerger version(Column column) {
    return new ColumnMerger(column) {
      @Override
      void newer(Draft draft) {}

      @Override
      void older(Draft draft) {
        passBy(draft);
      }

      @Override
      void retract(Draft draft, boolean older) {
        if (older) {
          passBy(draft);
        }
      }
    };
  }

  /** In a group a NULL is a value like any other, so an older event fills none. */
  public static ColumnMerger replacing(
      Column column,
      Replacement rule,
      boolean grouped,
      boolean isInEveryEvent,
      boolean ignoresRetractions) {
    boolean takesNull =
        rule == Replacement.FORCE_OVERWRITE || (grouped && rule == Replacement.OVERWRITE);
    boolean fillsNull = !grouped && rule != Replacement.FORCE_OVERWRITE;
    boolean keepsFirst = rule == Replacement.IGNORE;
    return new ColumnMerger(column) {
      @Override
      public boolean needsLog() {
        return grouped || rule != Replacement.FORCE_OVERWRITE;
      }

      @Override
      void newer(Draft draft) {
        if (keepsFirst) {
          keepUnlessNull(draft);
        } else if (!takesNull && draft.incoming(column) == null) {
          draft.keepPrevious(column);
        }
      }

      @Override
      void older(Draft draft) {
        Object incoming = draft.incoming(column);
        if ((keepsFirst || (fillsNull && !isInEveryEvent))
            && incoming != null
            && (grouped || draft.previous(column) != null)
            && !Objects.deepEquals(incoming, draft.previous(column))) {
          // The stored value may be from an event on either side of this one.
          draft.noteDependenceOnOrder();
        }
        if (fillsNull) {
          keepUnlessNull(draft);
        } else {
          draft.keepPrevious(column);
        }
      }

      @Override
      boolean isEmptiedByRetraction() {
        return grouped && !keepsFirst && !ignoresRetractions;
      }

      @Override
      public boolean followsItsGroup() {
        return !keepsFirst;
      }

      @Override
      boolean leavesFirstRowAlone() {
        return true;
      }

      private void keepUnlessNull(Draft draft) {
        if (draft.previous(column) != null) {
          draft.keepPrevious(column);
        }
      }
    };
  }

  /**
   * An expression that reads the row cannot be run backwards, so an older event counts only where
   * it fills a NULL. It reads the row through {@code prev}, or through a placeholder.
   */
  public static ColumnMerger computing(
      Column column,
      Term<Draft> expression,
      boolean readsPrevious,
      boolean readsRow,
      boolean grouped) {
    return new ColumnMerger(column) {
      @Override
      public boolean followsItsGroup() {
        return !readsRow;
      }

      @Override
      void newer(Draft draft) {
        Object result = evaluate(column, expression, draft);
        // On a first row prev.n + n is NULL only for want of a previous row: start from n.
        if (result != null || draft.hasPrevious() || !readsPrevious) {
          draft.setComputed(column, result);
        }
      }

      @Override
      void older(Draft draft) {
        if (readsRow) {
          draft.noteDependenceOnOrder();
        }
        if (grouped || !readsRow || draft.previous(column) != null) {
          draft.keepPrevious(column);
        } else {
          newer(draft);
        }
      }
    };
  }

  public static @Nullable Object evaluate(Column target, Term<Draft> expression, Draft draft) {
    try {
      return expression.evaluate(draft);
    } catch (EvaluationException e) {
      throw target.refusal(e, RefusalCause.EXPRESSION_FAILED);
    }
  }
}
