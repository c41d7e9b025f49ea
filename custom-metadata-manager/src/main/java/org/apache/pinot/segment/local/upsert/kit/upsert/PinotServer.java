package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.Map;
import java.util.concurrent.locks.Lock;
import org.apache.pinot.segment.spi.MutableSegment;

/**
 * What a partition needs to know of its server and cluster. What is asked of ZooKeeper may be slow
 * or fail, so no question about it is put under the store's lock.
 */
public interface PinotServer {
  /** The partition's finished segments on any server, each with whether this one should have it. */
  Map<String, Boolean> finishedSegments();

  /** Pinot tells no upsert manager when a segment without rows goes. */
  boolean hasEmptySegment(String name);

  /** Whether this consuming segment was committed, with just the events that it holds here. */
  boolean isCommittedAsItIs(MutableSegment segment);

  /** When the segment's present content came to the table; 0 if nothing records that. */
  long arrivalTimeOf(String name);

  /** The lock that Pinot holds while it changes the segment or its files. */
  Lock lockOf(String name);

  /** Whether this thread is inside Pinot's change of the segment's state. */
  boolean isChanging(String name);
}
