package org.apache.pinot.segment.local.upsert.kit.merge.row;

import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import org.apache.pinot.segment.local.upsert.kit.merge.Combiner;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.local.upsert.kit.merge.RetractingCombiner;
import org.apache.pinot.segment.local.upsert.kit.merge.schema.Column;
import org.apache.pinot.segment.local.upsert.kit.transform.EvaluationException;
import org.apache.pinot.spi.utils.MapUtils;
import org.jspecify.annotations.Nullable;

/** Merges a column by a rule's combiner. */
public final class CombiningMerger extends ColumnMerger {
  private final Combiner combiner;
  private final @Nullable RetractingCombiner retracting;
  private final boolean givesStoredForm;
  private final boolean commutes;
  private final long maxBytes;

  /** Without {@code retracting} a retraction changes nothing; a negative limit is none. */
  public CombiningMerger(
      Column column,
      Combiner combiner,
      @Nullable RetractingCombiner retracting,
      boolean givesStoredForm,
      boolean commutes,
      long maxBytes) {
    super(column);
    this.combiner = combiner;
    this.retracting = retracting;
    this.givesStoredForm = givesStoredForm;
    this.commutes = commutes;
    this.maxBytes = maxBytes;
  }

  @Override
  void newer(Draft draft) {
    combine(draft, false);
  }

  @Override
  void older(Draft draft) {
    combine(draft, true);
  }

  @Override
  void retract(Draft draft, boolean older) {
    if (retracting == null) {
      draft.keepPrevious(column);
    } else {
      combine(draft, older);
    }
  }

  private void combine(Draft draft, boolean older) {
    Object incoming = draft.incoming(column);
    Object previous = draft.previous(column);
    if (incoming == null) {
      draft.set(column, previous);
      return;
    }
    if (older && !commutes) {
      draft.noteDependenceOnOrder();
    }
    Object result = apply(previous, incoming, older, draft.retracts);
    if (result != null && result != incoming) {
      if (Objects.deepEquals(result, previous)) {
        result = previous;
      } else {
        result = givesStoredForm ? column.toStoredFromRule(result) : column.toStored(result);
      }
    }
    if (maxBytes >= 0 && result != null && result != previous) {
      checkSize(result, previous);
    }
    draft.set(column, result);
  }

  private @Nullable Object apply(
      @Nullable Object previous, Object incoming, boolean older, boolean retracts) {
    try {
      if (retracts && retracting != null) {
        return older
            ? retracting.retractOlder(previous, incoming)
            : retracting.retract(previous, incoming);
      }
      if (previous == null) {
        return combiner.first(incoming);
      }
      return older ? combiner.mergeOlder(previous, incoming) : combiner.merge(previous, incoming);
    } catch (EventRefusedException e) {
      throw e;
    } catch (EvaluationException e) {
      throw column.refusal(e, RefusalCause.RULE_FAILED);
    } catch (RuntimeException | StackOverflowError e) {
      throw new EventRefusedException(
          column.name, RefusalCause.RULE_FAILED, "the rule failed: " + e, e);
    }
  }

  /** A value that is already too large may still change, as long as it does not grow. */
  private void checkSize(Object result, @Nullable Object previous) {
    long size = sizeOf(result);
    if (size > maxBytes && (previous == null || size > sizeOf(previous))) {
      throw column.refusal(
          RefusalCause.TOO_LONG,
          "the value would have " + size + " bytes, and maxBytes is " + maxBytes);
    }
  }

  @SuppressWarnings("unchecked") // Maps have text keys before any rule sees them.
  private static long sizeOf(Object value) {
    if (value instanceof Map) {
      return MapUtils.serializeMap((Map<String, Object>) value).length;
    }
    return value instanceof byte[]
        ? ((byte[]) value).length
        : ((String) value).getBytes(StandardCharsets.UTF_8).length;
  }
}
