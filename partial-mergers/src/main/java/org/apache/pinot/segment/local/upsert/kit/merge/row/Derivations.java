package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.util.List;
import java.util.Map;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.transform.Term;

/** The columns that transforms derive from the merged row, in the order in which they must run. */
public final class Derivations {
  private final Column[] targets;
  private final List<Term<Draft>> terms;

  public Derivations(Map<Column, Term<Draft>> transforms) {
    targets = transforms.keySet().toArray(Column[]::new);
    terms = List.copyOf(transforms.values());
  }

  public void derive(Draft draft) {
    for (int i = 0; i < targets.length; i++) {
      draft.setComputed(targets[i], ColumnMerger.evaluate(targets[i], terms.get(i), draft));
    }
  }
}
