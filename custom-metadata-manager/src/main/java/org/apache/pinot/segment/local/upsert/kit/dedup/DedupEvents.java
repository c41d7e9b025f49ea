package org.apache.pinot.segment.local.upsert.kit.dedup;

import java.math.BigDecimal;
import java.util.Objects;
import org.apache.pinot.segment.local.dedup.DedupRecordInfo;
import org.apache.pinot.segment.local.upsert.kit.comparison.Comparisons;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyEncoder;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyForm;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.index.KeyIndex;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.partition.ConsumptionStoppedError;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.jspecify.annotations.Nullable;

/** Judges each consumed event: a key that is held and has not expired makes it a duplicate. */
final class DedupEvents {
  private final DedupPartition partition;
  private final KeyStore store;
  private final DedupWatermark watermark;
  private final DedupSettings settings;
  private final Comparisons comparisons;
  private final KeyEncoder encoder;
  private final boolean judgesFirst = Feature.DEDUP_JUDGES_FIRST.isPresent();
  private final KeyCursor key;
  private final EncodedKey encoded = new EncodedKey();
  private final ComparisonValue time = new ComparisonValue();
  private final Object[] boxedTime = new Object[1];

  private @Nullable TrackedSegment target;
  private double highestTime;

  /** Where Pinot was to write the last event, whose key is still in hand. */
  private long lastRow = Location.NONE;

  private double watermarkBeforeLast;

  /** Pinot may resume in the middle of a message, so a segment that met a fault takes no more. */
  private @Nullable Error fault;

  DedupEvents(DedupPartition partition, DedupSettings settings, DedupWatermark watermark) {
    this.partition = partition;
    this.settings = settings;
    this.watermark = watermark;
    store = partition.store;
    comparisons = settings.keys.columns.comparisons();
    encoder = settings.keys.columns.newKeyEncoder();
    key = store.newCursor();
  }

  /** Returns null if the event must wait for the gate. Under the store's lock. */
  @Nullable MergeOutcome judge(MutableSegment segment, DedupRecordInfo event) {
    TrackedSegment consuming = targetOf(segment);
    if (fault != null) {
      throw new ConsumptionStoppedError("segment " + consuming.name + " has met a fault", fault);
    }
    if (!partition.gate.isOpenFor(consuming)) {
      return null;
    }
    int docId = segment.getNumDocsIndexed();
    long location = Location.of(consuming, docId, false);
    if (lastRow == location) {
      takeBackLast(consuming, docId);
    }
    lastRow = Location.NONE;
    read(event);
    double counted = event.getDedupTime() <= highestTime ? event.getDedupTime() : 0;
    watermarkBeforeLast = watermark.of(consuming);
    if (!judgesFirst) {
      watermark.set(consuming, Math.max(watermarkBeforeLast, counted));
    }
    key.seek(encoded);
    boolean isNew = key.holder() == null || hasExpired();
    watermark.set(consuming, Math.max(watermarkBeforeLast, counted));
    if (isNew) {
      consuming.newestValue.copy(time);
      take(consuming, docId, location);
      lastRow = location;
    }
    return isNew ? MergeOutcome.APPLIED : MergeOutcome.DUPLICATE;
  }

  boolean isPastFutureLimit(DedupRecordInfo event) {
    return event.getDedupTime() > highestTime;
  }

  void noteFault(Error error) {
    fault = fault == null ? error : fault;
  }

  private TrackedSegment targetOf(MutableSegment segment) {
    if (target == null || !target.is(segment)) {
      target = partition.track(segment);
      highestTime = settings.keys.futureLimit.highestFor(target.creationTime);
      fault = null;
    }
    return target;
  }

  private void read(DedupRecordInfo event) {
    encoder.encode(event.getPrimaryKey().getValues(), encoded);
    if (encoded.form() == KeyForm.BYTES && encoded.bytes().length > KeyIndex.MAX_BYTES) {
      throw new EventRefusedException(
          String.join(", ", settings.keys.columns.key()),
          RefusalCause.TOO_LONG,
          "the key has "
              + encoded.bytes().length
              + " bytes, and the key index takes "
              + KeyIndex.MAX_BYTES,
          null);
    }
    if (comparisons.keepsWholeNumbers()) {
      time.word = (long) event.getDedupTime();
    } else {
      boxedTime[0] =
          comparisons.isBlob()
              ? BigDecimal.valueOf(event.getDedupTime())
              : (Object) event.getDedupTime();
      comparisons.encode(boxedTime, time);
    }
  }

  private boolean hasExpired() {
    return settings.ttl > 0 && isTooOld(key.comparisonOrLower()) && isTooOld(key.comparison());
  }

  private boolean isTooOld(@Nullable ComparisonValue keyTime) {
    return watermark.hasExpired(comparisons.toDouble(Objects.requireNonNull(keyTime)));
  }

  /**
   * Unlike a loaded row, it remembers a row of its own segment too, in case it is never written.
   */
  private void take(TrackedSegment consuming, int docId, long location) {
    long previous = key.holder() == null ? Location.NONE : key.location();
    key.reserve(time, location);
    if (previous != Location.NONE) {
      consuming.previous.reserve(docId);
    }
    consuming.previous.set(docId, previous);
    store.move(key, time, location);
  }

  /** Pinot failed to write the last event, which must not make its own retry a duplicate. */
  private void takeBackLast(TrackedSegment consuming, int docId) {
    watermark.set(consuming, watermarkBeforeLast);
    key.seek(encoded);
    if (key.location() == lastRow) {
      store.moveBack(key, consuming.previous.get(docId));
    }
    consuming.previous.set(docId, Location.NONE);
  }
}
