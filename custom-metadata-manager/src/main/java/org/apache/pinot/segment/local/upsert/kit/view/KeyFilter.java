package org.apache.pinot.segment.local.upsert.kit.view;

import com.google.common.collect.Lists;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.FilterContext;
import org.apache.pinot.common.request.context.predicate.EqPredicate;
import org.apache.pinot.common.request.context.predicate.InPredicate;
import org.apache.pinot.common.request.context.predicate.Predicate;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyEncoder;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** Finds a few keys, of which every row that passes a filter has one. */
final class KeyFilter {
  private static final int MAX_KEYS = 10_000;

  private KeyFilter() {}

  /** Empty if there are no such keys, or too many. */
  static Optional<List<EncodedKey>> keysOf(FilterContext filter, IndexedColumns columns) {
    List<List<String>> literals = literalsOf(filter, columns.key());
    if (literals == null) {
      return Optional.empty();
    }
    KeyEncoder encoder = columns.newKeyEncoder();
    List<EncodedKey> keys = new ArrayList<>(literals.size());
    for (List<String> key : literals) {
      Object[] values = new Object[key.size()];
      for (int i = 0; i < values.length; i++) {
        Object value = onlyMatchOf(key.get(i), columns.keyTypes().get(i));
        if (value == null) {
          return Optional.empty();
        }
        values[i] = value;
      }
      EncodedKey encoded = new EncodedKey();
      encoder.encode(values, encoded);
      keys.add(encoded);
    }
    return Optional.of(keys);
  }

  private static @Nullable List<List<String>> literalsOf(FilterContext filter, List<String> key) {
    List<List<String>> whole = fromChildren(filter, child -> literalsOf(child, key));
    if (whole != null) {
      return whole;
    }
    List<List<String>> byColumn = new ArrayList<>();
    long count = 1;
    for (String column : key) {
      List<String> values = valuesOf(filter, column);
      if (values == null || count * values.size() > MAX_KEYS) {
        return null;
      }
      count *= values.size();
      byColumn.add(values);
    }
    return Lists.cartesianProduct(byColumn);
  }

  private static @Nullable List<String> valuesOf(FilterContext filter, String column) {
    if (filter.getType() != FilterContext.Type.PREDICATE) {
      return fromChildren(filter, child -> valuesOf(child, column));
    }
    Predicate predicate = filter.getPredicate();
    ExpressionContext subject = predicate.getLhs();
    if (subject.getType() != ExpressionContext.Type.IDENTIFIER
        || !column.equals(subject.getIdentifier())) {
      return null;
    } else if (predicate instanceof EqPredicate) {
      return List.of(((EqPredicate) predicate).getValue());
    }
    return predicate instanceof InPredicate ? ((InPredicate) predicate).getValues() : null;
  }

  /** An AND allows no more than any one of its parts, and an OR what all of them do. */
  private static <T> @Nullable List<T> fromChildren(
      FilterContext filter, Function<FilterContext, @Nullable List<T>> allowedBy) {
    if (filter.getType() == FilterContext.Type.AND) {
      return filter.getChildren().stream()
          .map(allowedBy)
          .filter(Objects::nonNull)
          .min(Comparator.comparingInt(List::size))
          .orElse(null);
    } else if (filter.getType() != FilterContext.Type.OR) {
      return null;
    }
    List<T> all = new ArrayList<>();
    for (FilterContext child : filter.getChildren()) {
      List<T> some = allowedBy.apply(child);
      if (some == null || all.size() + some.size() > MAX_KEYS) {
        return null;
      }
      all.addAll(some);
    }
    return all;
  }

  /** The stored value that the literal equals; null if it could equal several, or is malformed. */
  private static @Nullable Object onlyMatchOf(String literal, DataType type) {
    Object value;
    try {
      value = type.convertInternal(literal);
    } catch (IllegalArgumentException malformed) {
      return null;
    }
    if (value instanceof Float || value instanceof Double) {
      // There are two zeros, and many NaNs.
      return Math.abs(((Number) value).doubleValue()) > 0 ? value : null;
    }
    // A decimal equals itself at any scale, and a dictionary pads text with NUL.
    return value instanceof BigDecimal || (value instanceof String && literal.indexOf(0) >= 0)
        ? null
        : value;
  }
}
