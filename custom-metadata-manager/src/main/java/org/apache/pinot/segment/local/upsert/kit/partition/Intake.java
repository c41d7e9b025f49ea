package org.apache.pinot.segment.local.upsert.kit.partition;

import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyForm;
import org.apache.pinot.segment.local.upsert.kit.index.KeyIndex;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.jspecify.annotations.Nullable;

/** The way in for one consuming segment's events, which one thread takes at a time. */
public final class Intake {
  public final TrackedSegment target;

  private final KeyStore store;
  private final PinotServer server;
  private final EventGate gate;

  /** Pinot may resume in the middle of a message, so a segment that met a fault takes no more. */
  private @Nullable Error fault;

  Intake(KeyStore store, PinotServer server, EventGate gate, TrackedSegment target) {
    this.store = store;
    this.server = server;
    this.gate = gate;
    this.target = target;
  }

  /** Whether an event may be judged now. A step asks, so that no segment leaves in between. */
  public boolean isOpen() {
    return gate.isOpenFor(target);
  }

  /** As {@link #isOpen}, for a caller that has no step under way and cannot afford to wait. */
  public boolean wouldWait() {
    return !store.isStopped() && !gate.check(target).isEmpty();
  }

  /**
   * Runs a step of an event under the store's lock. A step that finds the way closed returns false,
   * and is run again once it opens. Any failure but the event's own refusal ends consumption.
   */
  public void run(BooleanSupplier step) {
    try {
      if (fault != null) {
        throw new ConsumptionStoppedError("segment " + target.name + " has met a fault", fault);
      }
      while (!store.test(step)) {
        gate.await(target);
      }
    } catch (EventRefusedException refusal) {
      throw refusal;
    } catch (CancellationException shutdown) {
      throw stopFor(gate.awaitShutdown(target.name));
    } catch (Error e) {
      throw stopFor(e);
    } catch (RuntimeException e) {
      throw stopFor(new ConsumptionStoppedError(e.toString(), e));
    }
  }

  private Error stopFor(Error error) {
    fault = fault == null ? error : fault;
    return server.stopConsuming(target.name, error);
  }

  /** Refuses an event whose key the index could not hold. */
  public static void requireStorable(List<String> columns, EncodedKey key) {
    if (key.form() == KeyForm.BYTES) {
      requireStorable(columns, key.bytes());
    }
  }

  public static void requireStorable(List<String> columns, byte[] value) {
    if (value.length > KeyIndex.MAX_BYTES) {
      throw new EventRefusedException(
          String.join(", ", columns),
          RefusalCause.TOO_LONG,
          "the value has " + value.length + " bytes, and the key index takes " + KeyIndex.MAX_BYTES,
          null);
    }
  }
}
