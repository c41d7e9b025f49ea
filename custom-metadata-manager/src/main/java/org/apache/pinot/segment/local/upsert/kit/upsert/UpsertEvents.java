package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.RecordInfo;
import org.apache.pinot.segment.local.upsert.kit.expiry.Horizon;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.metrics.EventListener;
import org.apache.pinot.segment.local.upsert.kit.partition.Attendance;
import org.apache.pinot.segment.local.upsert.kit.partition.ConsumptionStoppedError;
import org.apache.pinot.segment.local.upsert.kit.partition.Intake;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.jspecify.annotations.Nullable;

/**
 * The two steps of one consuming segment's events. {@link #prepare} does all that can fail, and
 * changes no key; {@link #apply} moves the key, which a load may have moved in between.
 */
public final class UpsertEvents {
  final Intake intake;

  private final UpsertTable table;
  private final PreparedEvent event;
  private final EventEntry entry;
  private final Attendance attendance;
  private final RefusedEventLog refusedLog;
  private final StrayKeys strayKeys;
  private final Horizon horizon;
  private volatile MessageSource source;
  private @Nullable LeftOutEvents leftOut;

  // The steps are made once, and find their arguments and leave their results here.
  private final BooleanSupplier preparing = this::tryPrepare;
  private final BooleanSupplier applying = this::enter;
  private GenericRow row = new GenericRow();
  private @Nullable RecordInfo info;
  private boolean losesToAwayRow;
  private boolean isNewKey;
  private boolean hasWon;

  /** Where Pinot was to write the last event. */
  private int lastDocId = -1;

  UpsertEvents(
      UpsertTable table,
      Intake intake,
      PreparedEvent event,
      EventEntry entry,
      Attendance attendance,
      StrayKeys strayKeys,
      RefusedEventLog refusedLog,
      MessageSource source) {
    this.strayKeys = strayKeys;
    this.source = source;
    this.table = table;
    this.intake = intake;
    this.event = event;
    this.entry = entry;
    this.attendance = attendance;
    this.refusedLog = refusedLog;
    horizon = new Horizon(table.ttls.futureLimit, intake.target.segment());
  }

  /** Before the first event, if the stream can tell more than where its consumer stands. */
  public void listenTo(MessageSource stream) {
    source = stream;
  }

  /** Before the first event. */
  public void leaveOut(LeftOutEvents events) {
    leftOut = events;
  }

  /**
   * Before the first event. Takes the config by which the segment will be committed, and a way to
   * put another in its place; see {@link TieOrder}.
   */
  public void guardTies(TableConfig config, Consumer<TableConfig> commitBy) {
    event.guardTies(config, commitBy);
  }

  void reportDropped() {
    source.reportDropped();
  }

  /** Its key is unknown, so a table that erases keys keeps none of its values. */
  public void dropped(String offset, String reason, byte @Nullable [] message) {
    table.listeners.forEach(EventListener::onDroppedByPinot);
    refusedLog.dropped(
        intake.target,
        offset,
        event.erases ? StringUtils.substringBefore(reason, ':') : reason,
        event.erases ? null : message);
  }

  /** Turns the event into the row to write, and gets the memory that applying it needs. */
  public void prepare(GenericRow received, RecordInfo itsInfo) {
    row = received;
    info = itsInfo;
    try {
      if (leftOut != null) {
        leftOut.check(received, source.offsetInHand());
      }
      intake.run(preparing);
    } catch (EventRefusedException refusal) {
      source.noteRefusal();
      table.listeners.forEach(listener -> listener.onRefusal(received, refusal));
      refusedLog.refused(intake.target, source, received, refusal);
      if (event.erases) {
        // It may be an old event of a key that is erased already.
        table.unapplied.reviewSoon();
      }
      throw refusal;
    }
    if (losesToAwayRow) {
      // The event must not lose to a row that has been deleted since.
      attendance.forgetDropped();
    }
    if (event.outcome == MergeOutcome.LATE_UNVERIFIABLE) {
      refusedLog.possibleRepeat(
          intake.target, source, event.skipped(), Objects.requireNonNull(event.state));
    } else if (event.outcome == MergeOutcome.LATE_SKIPPED) {
      refusedLog.late(intake.target, source, event.skipped());
    }
  }

  private boolean tryPrepare() {
    RecordInfo inHand = Objects.requireNonNull(info);
    if (inHand.getDocId() == lastDocId) {
      throw new ConsumptionStoppedError(
          "Pinot failed to write a row of segment "
              + intake.target.name
              + ", and the next would mix with it; its log says why",
          null);
    } else if (!intake.isOpen()) {
      return false;
    }
    event.prepare(row, inHand);
    lastDocId = inHand.getDocId();
    TrackedSegment holder = event.key.holder();
    isNewKey = holder == null;
    losesToAwayRow = holder != null && holder.isAway() && !entry.wouldWin(event);
    return true;
  }

  /** Points the key to the prepared event's row, unless that is late; says whether it did. */
  public boolean apply() {
    intake.run(applying);
    if (!hasWon && table.dropsLateEvents) {
      lastDocId = -1;
    }
    MergeOutcome outcome =
        hasWon || event.outcome != MergeOutcome.APPLIED ? event.outcome : MergeOutcome.LATE_SKIPPED;
    boolean isPastLimit =
        table.ttls.futureLimit.isOn()
            && horizon.isAhead(
                ((Number) Objects.requireNonNull(info).getComparisonValue()).doubleValue());
    boolean isDelete = Objects.requireNonNull(info).isDeleteRecord();
    boolean isStray = isNewKey && strayKeys.isFoundElsewhere(event.encoded);
    if (isDelete && event.erases) {
      table.unapplied.reviewSoon();
    }
    for (int i = 0; i < table.listeners.size(); i++) {
      EventListener listener = table.listeners.get(i);
      if (isStray) {
        listener.onKeyOfOtherPartition();
      }
      if (event.lackedId()) {
        listener.onMissingId();
      }
      if (event.dependedOnOrder()) {
        listener.onDependenceOnOrder();
      }
      if (isPastLimit) {
        listener.onPastFutureLimit();
      }
      listener.onOutcome(outcome);
    }
    return hasWon;
  }

  private boolean enter() {
    hasWon = entry.enter(event);
    return true;
  }
}
