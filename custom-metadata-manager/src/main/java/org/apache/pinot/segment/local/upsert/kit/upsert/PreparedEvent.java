package org.apache.pinot.segment.local.upsert.kit.upsert;

import com.google.common.base.Preconditions;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.pinot.segment.local.upsert.ComparisonColumns;
import org.apache.pinot.segment.local.upsert.RecordInfo;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyEncoder;
import org.apache.pinot.segment.local.upsert.kit.history.EventPages;
import org.apache.pinot.segment.local.upsert.kit.history.PartitionPages;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.merge.MergePlan;
import org.apache.pinot.segment.local.upsert.kit.merge.RowMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.StateLayout;
import org.apache.pinot.segment.local.upsert.kit.partition.Intake;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRow;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.Ranking;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.utils.BooleanUtils;
import org.jspecify.annotations.Nullable;

/**
 * The event in hand, made into the row that Pinot will write. One serves all events of a consuming
 * segment, under the store's lock.
 */
final class PreparedEvent {
  final TrackedSegment target;
  final KeyCursor key;
  final EncodedKey encoded = new EncodedKey();
  final @Nullable StateLayout state;
  final boolean erases;
  final ComparisonValue comparison = new ComparisonValue();

  /** Where the row will be. */
  long location = Location.NONE;

  MergeOutcome outcome = MergeOutcome.APPLIED;

  private final KeyStore store;
  private final Ranking ranking;
  private final PartitionPages partitionPages;
  private final IndexedColumns columns;
  private final @Nullable MergePlan plan;
  private final @Nullable String obstacle;
  private final WritableRows writable;
  private final KeyEncoder keyEncoder;

  private final @Nullable Object[] values;

  /** The comparison columns whose NULL the segment keeps, and which count as the lowest value. */
  private final boolean[] ordersByNull;

  private final boolean needsRow;
  private @Nullable RowMerger merger;
  private @Nullable SegmentRow storedRow;
  private @Nullable EventPages pages;
  private @Nullable FutureGuard futureGuard;
  private @Nullable TieOrder tieOrder;
  private boolean isBound;

  /** The plan is null for a FULL table. */
  PreparedEvent(
      UpsertTable table,
      KeyStore store,
      Ranking ranking,
      PartitionPages partitionPages,
      TrackedSegment target,
      @Nullable ChosenPlan chosen) {
    this.store = store;
    this.ranking = ranking;
    this.partitionPages = partitionPages;
    this.target = target;
    plan = chosen == null ? null : chosen.plan;
    obstacle = chosen == null ? null : chosen.obstacle;
    state = plan == null ? null : plan.state().orElse(null);
    erases = state != null && state.erases();
    columns = table.columns;
    needsRow = table.readsStoredRows();
    key = store.newCursor();
    writable = new WritableRows(target.segment());
    keyEncoder = columns.newKeyEncoder();
    values = new Object[Math.max(1, columns.comparison().size())];
    ordersByNull = new boolean[values.length];
    for (int i = 0; IndexedColumns.ordersByNull(values.length) && i < values.length; i++) {
      ordersByNull[i] =
          target.segment().getDataSource(columns.comparison().get(i)).getNullValueVector() != null;
    }
  }

  void guardTies(TableConfig config, Consumer<TableConfig> commitBy) {
    tieOrder = TieOrder.of(target, columns.comparisons(), config, commitBy).orElse(null);
  }

  /** Does all that can fail, and changes no key. */
  void prepare(GenericRow row, RecordInfo info) {
    if (!isBound) {
      bind();
    }
    int clock = read(info);
    writable.prepare(row);
    key.seek(encoded);
    boolean deleted = info.isDeleteRecord();
    if (futureGuard != null) {
      futureGuard.check(row, clock);
    }
    if (pages != null) {
      pages.beforeMerge();
    }
    if (needsRow) {
      outcome = merge(row, clock, Location.of(target, info.getDocId(), false));
      deleted = readMerged(row);
    }
    if (pages != null) {
      pages.afterMerge(row);
    }
    if (tieOrder != null) {
      tieOrder.check(row, info.getDocId(), key, comparison);
    }
    key.reserve(comparison, Location.NONE);
    target.previous.reserve(info.getDocId());
    location = Location.of(target, info.getDocId(), deleted);
  }

  /** The row has taken its key. */
  void keepHistory() {
    if (pages != null) {
      pages.apply(Location.docId(location));
    }
  }

  /** An event that the merge has set aside, as it came. */
  GenericRow skipped() {
    return Objects.requireNonNull(Objects.requireNonNull(merger).skippedEvent());
  }

  boolean lackedId() {
    return merger != null && merger.lackedId();
  }

  boolean dependedOnOrder() {
    return merger != null && merger.dependedOnOrder();
  }

  /** Not before the first event, so that a plan which does not fit stops only the consumer. */
  private void bind() {
    Preconditions.checkState(obstacle == null, obstacle);
    if (plan != null) {
      IndexSegment segment = target.segment();
      merger =
          plan.bind(
              segment.getSegmentMetadata().getSchema(),
              array -> WritableRows.capacityOf(segment, array));
      pages =
          partitionPages.forEvents(target, merger.columns(), plan.state().map(StateLayout::column));
      storedRow = new SegmentRow(merger.columns(), pages);
      futureGuard =
          plan.maxTimeAhead()
              .map(limit -> new FutureGuard(limit, segment, columns.comparison()))
              .orElse(null);
    }
    // So that segments which events no longer touch keep no readers.
    store.segments(TrackedSegment::isReadable).forEach(each -> each.columns().closeReaders());
    isBound = true;
  }

  /** Returns which of the comparison columns the event sets. */
  private int read(RecordInfo info) {
    keyEncoder.encode(info.getPrimaryKey().getValues(), encoded);
    Object value = info.getComparisonValue();
    int clock = 0;
    if (value instanceof ComparisonColumns) {
      clock = ((ComparisonColumns) value).getComparableIndex();
      columns.comparisons().encode(((ComparisonColumns) value).getValues(), comparison);
    } else {
      values[0] = value;
      columns.comparisons().encode(values, comparison);
    }
    Intake.requireStorable(columns.key(), encoded);
    Intake.requireStorable(columns.comparison(), comparison.bytes);
    return clock;
  }

  private MergeOutcome merge(GenericRow row, int clock, long place) {
    TrackedSegment holder = key.holder();
    if (holder == null || !holder.isReadable()) {
      return merger == null ? MergeOutcome.APPLIED : merger.merge(row, null, false);
    }
    long stored = key.location();
    ComparisonValue storedValue = Objects.requireNonNull(key.comparisonAgainst(comparison));
    int order = columns.comparisons().compareEvent(comparison, clock, storedValue);
    if (merger != null && storedRow != null) {
      boolean winsTie = order <= 0 && !ranking.winsTie(place, stored);
      return merger.merge(
          row,
          storedRow.at(
              holder.columns(), Location.docId(stored), Location.isDeleted(stored), winsTie),
          order < 0);
    }
    // A restart orders rows by all their comparison values, so the winner must carry the others.
    for (int i = 0; order >= 0 && i < values.length; i++) {
      String column = columns.comparison().get(i);
      Object other =
          i == clock ? null : holder.columns().valueOrNull(column, Location.docId(stored));
      if (other != null) {
        row.putValue(column, other);
        row.removeNullValueField(column);
      }
    }
    return MergeOutcome.APPLIED;
  }

  /** Pinot built its RecordInfo before the merge. Returns whether the row is a tombstone. */
  private boolean readMerged(GenericRow row) {
    for (int i = 0; i < values.length; i++) {
      String column = columns.comparison().get(i);
      values[i] = ordersByNull[i] && row.isNullValue(column) ? null : row.getValue(column);
    }
    columns.comparisons().encode(values, comparison);
    return columns.delete() != null && BooleanUtils.toBoolean(row.getValue(columns.delete()));
  }
}
