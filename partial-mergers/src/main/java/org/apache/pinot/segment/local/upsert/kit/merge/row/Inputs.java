package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.List;
import java.util.Map;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Setting;
import org.apache.pinot.segment.local.upsert.kit.transform.EvaluationException;
import org.apache.pinot.segment.local.upsert.kit.transform.Term;
import org.jspecify.annotations.Nullable;

/** Works out from the event alone what its rules are fed, and whether it is a retraction. */
public final class Inputs {
  private final Column[] targets;
  private final List<Term<Draft>> terms;
  private final @Nullable Term<Draft> retractIf;

  public Inputs(Map<Column, Term<Draft>> inputs, @Nullable Term<Draft> retractIf) {
    targets = inputs.keySet().toArray(Column[]::new);
    terms = List.copyOf(inputs.values());
    this.retractIf = retractIf;
  }

  /** Returns whether the event is a retraction. */
  public boolean prepare(Draft draft) {
    draft.retracts = retractIf != null && holds(Setting.RETRACT_IF, retractIf, draft);
    if (targets.length > 0) {
      feed(draft);
    }
    return draft.retracts;
  }

  public static boolean holds(Setting setting, Term<Draft> condition, Draft draft) {
    try {
      return condition.holds(draft);
    } catch (EvaluationException e) {
      throw Column.refusal(setting.key, e, RefusalCause.EXPRESSION_FAILED);
    }
  }

  /** All are computed before any is fed, so each reads the event as it came. */
  private void feed(Draft draft) {
    @Nullable Object[] values = new Object[targets.length];
    boolean[] unavailable = new boolean[targets.length];
    for (int i = 0; i < targets.length; i++) {
      draft.readUnavailable = false;
      Object value = ColumnMerger.evaluate(targets[i], terms.get(i), draft);
      unavailable[i] = draft.readUnavailable;
      values[i] = unavailable[i] ? null : targets[i].toStored(value);
    }
    for (int i = 0; i < targets.length; i++) {
      draft.feed(targets[i], values[i], unavailable[i]);
    }
  }
}
