package org.apache.pinot.segment.local.upsert.kit.merge;

/**
 * A rule bound to one column. One thread uses it at a time.
 *
 * <p>Arguments are never NULL, must not be changed, and are in Pinot's stored form: BOOLEAN as
 * Integer, TIMESTAMP as Long, JSON as String, multi-values as Object[]. The result must depend on
 * them alone, and is converted to the column's type. An exception refuses the event.
 */
@FunctionalInterface
public interface Combiner {
  /** Folds an event's value into the stored one. */
  Object merge(Object stored, Object incoming);

  /** Folds in a value that should have arrived before the stored one. */
  default Object mergeOlder(Object stored, Object older) {
    return merge(older, stored);
  }

  /** Gives what to store when the column holds nothing yet. */
  default Object first(Object incoming) {
    return incoming;
  }
}
