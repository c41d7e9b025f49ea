package org.apache.pinot.segment.local.upsert.kit.merge.rules;

import org.apache.pinot.segment.local.upsert.kit.merge.RuleOptions;

/** What a built-in rule tells the plan about itself. */
public interface RuleTraits {
  /** Those of a user's rule. */
  RuleTraits UNKNOWN =
      new RuleTraits() {
        @Override
        public boolean givesStoredForm() {
          return false;
        }
      };

  /** Whether the elements and the JSON of its results need no second look. */
  default boolean givesStoredForm() {
    return true;
  }

  /** Whether an event that is delivered again changes the value again. */
  default boolean countsRepeats(RuleOptions options) {
    return false;
  }

  /** Whether its result is the same for any order of the values, retractions aside. */
  default boolean commutes(RuleOptions options) {
    return false;
  }

  /** Whether a retraction may also come before its value. */
  default boolean retractsInAnyOrder() {
    return false;
  }

  /** Whether each event stores a large value again, which the option {@code maxBytes} bounds. */
  default boolean storesWholeValue() {
    return false;
  }

  /** Whether it builds an array, which the option {@code limit} bounds. */
  default boolean growsArray() {
    return false;
  }

  /** Whether merging onto this value is the same as merging onto NULL. */
  default boolean isNeutral(Object value) {
    return false;
  }

  /** Whether it takes only BOOLEAN columns, whose values look like those of an INT. */
  default boolean needsBoolean() {
    return false;
  }
}
