package org.apache.pinot.segment.local.upsert.kit.partition;

import java.util.Map;
import java.util.concurrent.locks.Lock;
import org.apache.pinot.spi.data.Schema;

/**
 * What a partition needs to know of its server and cluster. What is asked of ZooKeeper may be slow
 * or fail, so no question about it is put under the store's lock.
 */
public interface PinotServer {
  /** The partition's finished segments on any server, each with whether this one should have it. */
  Map<String, Boolean> finishedSegments();

  /** Whether Pinot keeps this finished segment from the manager, as it does one without rows. */
  boolean isPassedOver(String name);

  /** Whether a query would find a segment of this name. It asks nothing of ZooKeeper. */
  boolean serves(String name);

  /** The server's name in the cluster. */
  String name();

  int partition();

  /** As the server has fetched it last. */
  Schema schema();

  /** Where the segment's consumer stands in the stream; empty if it has none. */
  String currentOffsetOf(String name);

  /** The first offset after a committed segment; empty if nothing records that. */
  String endOffsetOf(String name);

  /** As ZooKeeper has it, which is the same for every replica; 0 if nothing records that. */
  long creationTimeOf(String name);

  /**
   * When ZooKeeper's record of a finished segment was last written, which is after its last event.
   */
  long lastChangeOf(String name);

  /** Whether this consuming segment was committed, with just the events that it holds here. */
  boolean isCommittedAsItIs(String name);

  /** Whether some replica has ended this segment. */
  boolean isCommitted(String name);

  /** Whether the cluster wants this segment on other servers, and not on this one. */
  boolean isAssignedElsewhere(String name);

  /** Whether the table's config sends this finished segment to a storage tier. */
  boolean belongsToTier(String name);

  /** When the segment's present content came to the table; 0 if nothing records that. */
  long arrivalTimeOf(String name);

  /** The lock that Pinot holds while it changes the segment or its files. */
  Lock lockOf(String name);

  /** Whether this thread is inside Pinot's change of the segment's state. */
  boolean isChanging(String name);

  /** Whether this thread is the one that gives the segment its events. */
  boolean isConsumerOf(String name);

  /** Gives what this thread must throw so that the segment takes no more events, or throws it. */
  Error stopConsuming(String name, Error fault);
}
