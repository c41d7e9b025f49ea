package org.apache.pinot.segment.local.upsert.kit.inprocess;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.pinot.segment.local.upsert.kit.inprocess.PlainTable.Change;

/** Holds a table's rows against the model, and tells the history of the first key that differs. */
final class Judge {
  private final String heading;
  private final PlainTable model;
  private final List<Object> steps = new ArrayList<>();
  private boolean rivalsMayShow;

  Judge(String heading, PlainTable model) {
    this.heading = heading;
    this.model = model;
  }

  void note(Object step) {
    steps.add(step);
  }

  /** Until all segments are there: a server cannot know what one that it never loaded holds. */
  void expectRivalsOfMissingRows() {
    rivalsMayShow = true;
  }

  /** While a segment is away, rows may be missing. None may ever hold values that it never had. */
  void check(List<Map<String, Object>> rows, boolean whole) {
    rivalsMayShow &= !whole;
    Map<String, String> expected = model.visible();
    Set<String> found = new HashSet<>();
    for (Map<String, Object> row : rows) {
      String id = (String) row.get("id");
      String shown = Change.shown(id, row.get("ts"), row.get("n"), row.get("text"));
      if (model.judges(id)
          && (rivalsMayShow
              ? !model.everStored(shown)
              : !found.add(id) || !shown.equals(expected.get(id)))) {
        throw new AssertionError(
            history(id) + "\nshows " + shown + "; right is only " + expected.get(id));
      }
    }
    for (String id : whole ? Sets.difference(expected.keySet(), found) : Set.<String>of()) {
      throw new AssertionError(history(id) + "\nhas lost " + expected.get(id));
    }
  }

  /** Every step but the changes to other keys. */
  String history(String id) {
    return steps.stream()
        .filter(step -> !(step instanceof Change change) || change.id().equals(id))
        .map(Object::toString)
        .collect(Collectors.joining("\n", heading + "\n", ""));
  }
}
