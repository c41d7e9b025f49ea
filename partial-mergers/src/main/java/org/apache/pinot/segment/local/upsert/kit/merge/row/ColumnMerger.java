package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.Objects;
import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.rules.Replacement;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.transform.EvaluationException;
import org.apache.pinot.segment.local.upsert.kit.transform.Term;
import org.jspecify.annotations.Nullable;

/** Merges one column. This is where a rule meets NULLs, late events and sequence groups. */
public abstract class ColumnMerger {
  public final Column column;

  private ColumnMerger(Column column) {
    this.column = column;
  }

  /** Merges a value that is at least as new as the stored one. */
  abstract void newer(Draft draft);

  /** Merges an older value. */
  abstract void older(Draft draft);

  /** Whether a key's first row can skip this merger. */
  boolean leavesFirstRowAlone() {
    return false;
  }

  /** In a group a NULL is a value like any other, so an older event fills none. */
  public static ColumnMerger replacing(Column column, Replacement rule, boolean grouped) {
    boolean takesNull =
        rule == Replacement.FORCE_OVERWRITE || (grouped && rule == Replacement.OVERWRITE);
    boolean fillsNull = !grouped && rule != Replacement.FORCE_OVERWRITE;
    boolean keepsFirst = rule == Replacement.IGNORE;
    return new ColumnMerger(column) {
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
        if (fillsNull) {
          keepUnlessNull(draft);
        } else {
          draft.keepPrevious(column);
        }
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

  public static ColumnMerger combining(Column column, Combiner combiner, boolean givesStoredForm) {
    return new ColumnMerger(column) {
      @Override
      void newer(Draft draft) {
        combine(draft, false);
      }

      @Override
      void older(Draft draft) {
        combine(draft, true);
      }

      private void combine(Draft draft, boolean older) {
        Object incoming = draft.incoming(column);
        Object previous = draft.previous(column);
        Object result = incoming == null ? previous : apply(previous, incoming, older);
        if (result == null || result == incoming || Objects.deepEquals(result, previous)) {
          draft.set(column, result == null || result == incoming ? result : previous);
        } else {
          draft.set(
              column, givesStoredForm ? column.toStoredFromRule(result) : column.toStored(result));
        }
      }

      private Object apply(@Nullable Object previous, Object incoming, boolean older) {
        try {
          if (previous == null) {
            return combiner.first(incoming);
          }
          return older
              ? combiner.mergeOlder(previous, incoming)
              : combiner.merge(previous, incoming);
        } catch (EventRefusedException e) {
          throw e;
        } catch (EvaluationException e) {
          throw column.refusal(e, RefusalCause.RULE_FAILED);
        } catch (RuntimeException | StackOverflowError e) {
          throw new EventRefusedException(
              column.name, RefusalCause.RULE_FAILED, "the rule failed: " + e, e);
        }
      }
    };
  }

  /** An expression cannot be run backwards, so an older event counts only where it fills a NULL. */
  public static ColumnMerger computing(
      Column column, Term<Draft> expression, boolean readsPrevious, boolean grouped) {
    return new ColumnMerger(column) {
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
        if (grouped || draft.previous(column) != null) {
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
