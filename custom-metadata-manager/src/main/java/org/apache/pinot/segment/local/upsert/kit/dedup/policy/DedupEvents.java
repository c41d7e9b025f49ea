package org.apache.pinot.segment.local.upsert.kit.dedup.policy;

import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.apache.pinot.segment.local.dedup.DedupRecordInfo;
import org.apache.pinot.segment.local.upsert.kit.comparison.Comparisons;
import org.apache.pinot.segment.local.upsert.kit.config.DedupSettings;
import org.apache.pinot.segment.local.upsert.kit.expiry.DedupWatermark;
import org.apache.pinot.segment.local.upsert.kit.expiry.Horizon;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyEncoder;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.metrics.EventListener;
import org.apache.pinot.segment.local.upsert.kit.partition.Intake;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.jspecify.annotations.Nullable;

/**
 * Judges one consuming segment's events: one whose key is held, and has not expired, is a
 * duplicate.
 */
public final class DedupEvents {
  public final Intake intake;

  private final KeyStore store;
  private final TrackedSegment target;
  private final DedupWatermark watermark;
  private final DedupSettings settings;
  private final List<EventListener> listeners;
  private final Comparisons comparisons;
  private final KeyEncoder encoder;
  private final boolean judgesFirst = Feature.DEDUP_JUDGES_FIRST.isPresent();
  private final Horizon horizon;
  private final KeyCursor key;
  private final EncodedKey encoded = new EncodedKey();
  private final ComparisonValue time = new ComparisonValue();
  private final Object[] boxedTime = new Object[1];

  // The step is made once, and finds its argument and leaves its result here.
  private final BooleanSupplier judging = this::tryToJudge;
  private @Nullable DedupRecordInfo inHand;
  private boolean isNew;

  /** Where Pinot was to write the last event, whose key is still in hand. */
  private long lastRow = Location.NONE;

  private double watermarkBeforeLast;

  DedupEvents(
      Intake intake,
      KeyStore store,
      DedupSettings settings,
      DedupWatermark watermark,
      List<EventListener> listeners) {
    this.intake = intake;
    this.store = store;
    this.settings = settings;
    this.watermark = watermark;
    this.listeners = listeners;
    target = intake.target;
    comparisons = settings.keys.columns.comparisons();
    encoder = settings.keys.columns.newKeyEncoder();
    horizon = new Horizon(settings.keys.futureLimit, target.segment());
    key = store.newCursor();
  }

  /** Remembers the key of an event that is no duplicate. */
  public boolean isDuplicate(DedupRecordInfo event) {
    inHand = event;
    intake.run(judging);
    for (int i = 0; i < listeners.size(); i++) {
      if (horizon.isAhead(event.getDedupTime())) {
        listeners.get(i).onPastFutureLimit();
      }
      listeners.get(i).onOutcome(isNew ? MergeOutcome.APPLIED : MergeOutcome.DUPLICATE);
    }
    return !isNew;
  }

  private boolean tryToJudge() {
    if (!intake.isOpen()) {
      return false;
    }
    DedupRecordInfo event = Objects.requireNonNull(inHand);
    int docId = ((MutableSegment) target.segment()).getNumDocsIndexed();
    long location = Location.of(target, docId, false);
    if (lastRow == location) {
      takeBackLast(docId);
    }
    lastRow = Location.NONE;
    read(event);
    double given = event.getDedupTime();
    watermarkBeforeLast = watermark.of(target);
    if (!judgesFirst && !horizon.isAhead(given)) {
      watermark.set(target, Math.max(watermarkBeforeLast, given));
    }
    key.seek(encoded);
    isNew = key.holder() == null || hasExpired();
    watermark.set(target, Math.max(watermarkBeforeLast, horizon.movesWatermark(given) ? given : 0));
    if (isNew) {
      take(docId, location);
      lastRow = location;
    }
    return true;
  }

  private void read(DedupRecordInfo event) {
    encoder.encode(event.getPrimaryKey().getValues(), encoded);
    Intake.requireStorable(settings.keys.columns.key(), encoded);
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
  private void take(int docId, long location) {
    long previous = key.holder() == null ? Location.NONE : key.location();
    target.newestValue.copy(time);
    key.reserve(time, location);
    if (previous != Location.NONE) {
      target.previous.reserve(docId);
    }
    target.previous.set(docId, previous);
    store.move(key, time, location);
  }

  /** Pinot failed to write the last event, which must not make its own retry a duplicate. */
  private void takeBackLast(int docId) {
    watermark.set(target, watermarkBeforeLast);
    key.seek(encoded);
    if (key.location() == lastRow) {
      store.moveBack(key, target.previous.get(docId));
    }
    target.previous.set(docId, Location.NONE);
  }
}
