package org.apache.pinot.segment.local.upsert.kit.merge.plan;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.MergeOutcome;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.RowMerger;
import org.apache.pinot.segment.local.upsert.kit.merge.StoredRow;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Table;
import org.apache.pinot.segment.local.upsert.kit.merge.text.FieldTypes;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.recordtransformer.RecordTransformer;
import org.apache.pinot.spi.utils.BooleanUtils;
import org.jspecify.annotations.Nullable;

/** Runs Pinot's {@code postPartialUpsertTransformConfigs} last, on each row that was merged. */
public final class PostMergeTransforms implements RowMerger {
  public static final String FIELD = "postPartialUpsertTransformConfigs";

  private static final ImmutableSet<MergeOutcome> MERGED =
      Sets.immutableEnumSet(
          MergeOutcome.APPLIED,
          MergeOutcome.LATE_MERGED,
          MergeOutcome.LATE_DELETE_FENCED,
          MergeOutcome.LATE_DELETE_ERASED);

  private final RowMerger merger;
  private final List<RecordTransformer> transformers;
  private final @Nullable String deleteColumn;
  private final Map<String, Integer> capacities = new HashMap<>();

  private PostMergeTransforms(
      RowMerger merger,
      List<RecordTransformer> transformers,
      Table table,
      ToIntFunction<String> arrayCapacity) {
    this.merger = merger;
    this.transformers = transformers;
    deleteColumn = table.deleteColumn;
    merger.columns().stream()
        .filter(FieldTypes::isArray)
        .forEach(
            field -> capacities.put(field.getName(), arrayCapacity.applyAsInt(field.getName())));
  }

  /** The merger itself, if the table has no such transforms. */
  static RowMerger after(
      RowMerger merger, Table table, Schema schema, ToIntFunction<String> arrayCapacity) {
    List<RecordTransformer> transformers = table.postMergeTransformers(schema);
    return transformers.isEmpty()
        ? merger
        : new PostMergeTransforms(merger, transformers, table, arrayCapacity);
  }

  @Override
  public List<FieldSpec> columns() {
    return merger.columns();
  }

  @Override
  public boolean dependedOnOrder() {
    return merger.dependedOnOrder();
  }

  @Override
  public boolean lackedId() {
    return merger.lackedId();
  }

  @Override
  public @Nullable GenericRow skippedEvent() {
    return merger.skippedEvent();
  }

  @Override
  public MergeOutcome merge(GenericRow event, @Nullable StoredRow stored, boolean late) {

    if (stored == null || stored.isDeleted()) {
      return merger.merge(event, stored, late);
    }
    GenericRow before = new GenericRow();
    before.init(event);
    MergeOutcome outcome = merger.merge(event, stored, late);
    boolean isTombstone =
        deleteColumn != null && BooleanUtils.toBoolean(event.getValue(deleteColumn));
    if (!isTombstone && MERGED.contains(outcome)) {
      try {
        transform(event);
      } catch (EventRefusedException refusal) {
        event.clear();
        event.init(before);
        BoundPlan.rethrowFaultBehind(refusal);
        throw refusal;
      }
    }
    return outcome;
  }

  static void run(List<RecordTransformer> transformers, GenericRow row) {
    try {
      transformers.forEach(transformer -> transformer.transform(row));
    } catch (RuntimeException e) {
      throw new EventRefusedException(
          FIELD,
          RefusalCause.EXPRESSION_FAILED,
          e.getMessage() + " (" + Throwables.getRootCause(e) + ")",
          e);
    }
  }

  private void transform(GenericRow row) {
    run(transformers, row);
    capacities.forEach(
        (column, capacity) -> {
          if (ArrayUtils.getLength(row.getValue(column)) > capacity) {
            throw new EventRefusedException(
                column,
                RefusalCause.TOO_LONG,
                "the consuming segment has room for " + capacity + " values",
                null);
          }
        });
  }
}
