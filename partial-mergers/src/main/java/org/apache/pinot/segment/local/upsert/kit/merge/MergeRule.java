package org.apache.pinot.segment.local.upsert.kit.merge;

import java.util.Set;
import org.apache.pinot.spi.data.FieldSpec;

/**
 * A rule that {@code merge.<column>} can name. Your own are found by {@link ServiceLoader}, so they
 * need a public constructor without parameters. One instance serves all threads.
 */
public interface MergeRule {
  /** The name in settings, where letter case and underscores do not matter. */
  String name();

  /** The options that the rule takes; any other is reported as a mistake. */
  default Set<String> options() {
    return Set.of();
  }

  /**
   * Prepares the rule for one column: once when the table starts, then for each consuming segment.
   * Report a wrong column or option through {@code options}.
   */
  Combiner bind(FieldSpec column, RuleOptions options);
}
