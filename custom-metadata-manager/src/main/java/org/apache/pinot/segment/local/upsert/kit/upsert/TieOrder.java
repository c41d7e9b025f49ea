package org.apache.pinot.segment.local.upsert.kit.upsert;

import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.segment.local.upsert.kit.comparison.Comparisons;
import org.apache.pinot.segment.local.upsert.kit.index.ComparisonValue;
import org.apache.pinot.segment.local.upsert.kit.store.KeyCursor;
import org.apache.pinot.segment.local.upsert.kit.store.Location;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.local.utils.TableConfigUtils;
import org.apache.pinot.spi.config.table.IndexingConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.utils.JsonUtils;

/**
 * Of a key's rows with equal comparison values the last one wins, and sorting at a commit can put
 * another last. This notices the first row of a consuming segment to which that could happen, and
 * has the segment committed unsorted. Under the store's lock.
 */
final class TieOrder {
  private final TrackedSegment target;
  private final Comparisons comparisons;
  private final String sortedColumn;
  private final boolean compacts;
  private final TableConfig config;
  private final Consumer<TableConfig> commitBy;

  /** Pinot keeps rows with equal values in their order only if it sorts by a dictionary. */
  private final boolean isStable;

  /** The rows that tie with an earlier one which compaction keeps. */
  private final BitSet tiedWithPages = new BitSet();

  private boolean isUnsorted;

  private TieOrder(
      TrackedSegment target,
      Comparisons comparisons,
      String sortedColumn,
      TableConfig config,
      Consumer<TableConfig> commitBy) {
    this.target = target;
    this.comparisons = comparisons;
    this.sortedColumn = sortedColumn;
    this.config = config;
    this.commitBy = commitBy;
    compacts = TableConfigUtils.isCommitTimeCompactionEnabled(config);
    isStable = target.segment().getDataSource(sortedColumn).getDictionary() != null;
  }

  /** Empty if the config sorts by no column. */
  static Optional<TieOrder> of(
      TrackedSegment target,
      Comparisons comparisons,
      TableConfig config,
      Consumer<TableConfig> commitBy) {
    return Stream.ofNullable(config.getIndexingConfig().getSortedColumn())
        .flatMap(List::stream)
        .findFirst()
        .filter(target.segment().getColumnNames()::contains)
        .map(column -> new TieOrder(target, comparisons, column, config, commitBy));
  }

  /** Takes an event's finished row, before its key moves. */
  void check(GenericRow row, int docId, KeyCursor key, ComparisonValue value) {
    if (isUnsorted
        || key.holder() != target
        || comparisons.compareRows(value, Objects.requireNonNull(key.comparison())) != 0) {
      return;
    }
    int earlier = Location.docId(key.location());
    if (compacts) {
      if (!target.validDocs().isPage(earlier) && !tiedWithPages.get(earlier)) {
        return;
      }
      tiedWithPages.set(docId);
    }
    Object own = row.isNullValue(sortedColumn) ? null : row.getValue(sortedColumn);
    if (!isStable
        || !Objects.deepEquals(own, target.columns().valueOrNull(sortedColumn, earlier))) {
      commitBy.accept(withoutSorting());
      isUnsorted = true;
    }
  }

  /** A copy, since other consumers may share the config. */
  private TableConfig withoutSorting() {
    IndexingConfig indexing =
        Failable.get(
            () ->
                JsonUtils.jsonNodeToObject(
                    config.getIndexingConfig().toJsonNode(), IndexingConfig.class));
    indexing.setSortedColumn(List.of());
    TableConfig copy = new TableConfig(config);
    copy.setIndexingConfig(indexing);
    return copy;
  }
}
