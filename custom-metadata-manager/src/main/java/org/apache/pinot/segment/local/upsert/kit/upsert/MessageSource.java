package org.apache.pinot.segment.local.upsert.kit.upsert;

/** What is known of the messages that a segment's consumer takes from its stream. */
public interface MessageSource {
  /** Of the message whose rows the consumer is indexing. */
  String offsetInHand();

  /** Pinot will count a row of that message as an error, though the kit has kept it. */
  default void noteRefusal() {}

  /** Passes on the last message if Pinot has dropped it, which is otherwise seen at the next. */
  default void reportDropped() {}
}
