package org.apache.pinot.segment.local.upsert.kit.view;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.pinot.common.request.context.FilterContext;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.segment.IndexedColumns;
import org.apache.pinot.segment.spi.SegmentContext;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** Narrows one query to the rows that can pass its filter. Pinot still tests each of them. */
public final class KeyLookup {
  private final @Nullable FilterContext filter;

  // A query of a logical table reads several tables.
  private final Map<IndexedColumns, Optional<List<EncodedKey>>> keys = new HashMap<>();
  private final IdentityHashMap<View, Optional<KeyRows>> rows = new IdentityHashMap<>();

  private final Function<View, Optional<KeyRows>> finding = this::find;

  private KeyLookup(@Nullable FilterContext filter) {
    this.filter = filter;
  }

  /** Segments of tables that are not the kit's stay as they are. */
  public static List<SegmentContext> narrow(
      List<SegmentContext> contexts, @Nullable FilterContext filter) {
    KeyLookup lookup = new KeyLookup(filter);
    List<SegmentContext> narrowed = new ArrayList<>();
    for (SegmentContext context : contexts) {
      if (context instanceof ViewContext) {
        lookup.addNarrowed((ViewContext) context, narrowed);
      } else {
        narrowed.add(context);
      }
    }
    // Pinot takes the answer's columns from a segment.
    return narrowed.isEmpty() && !contexts.isEmpty()
        ? List.of(ViewContext.of(contexts.get(0).getIndexSegment(), View.NO_DOCS))
        : narrowed;
  }

  private void addNarrowed(ViewContext context, List<SegmentContext> narrowed) {
    KeyRows found = rows.computeIfAbsent(context.view, finding).orElse(null);
    if (found != null && !context.part.segment.hasUnindexedRows()) {
      MutableRoaringBitmap docs = found.docsIn(context.part.segment);
      if (docs != null) {
        narrowed.add(ViewContext.of(context.getIndexSegment(), docs));
      }
    } else if (!context.part.docs.isEmpty()) {
      narrowed.add(context);
    }
  }

  private Optional<KeyRows> find(View view) {
    FilterContext given = filter;
    return given == null
        ? Optional.empty()
        : keys.computeIfAbsent(view.partition.columns, columns -> KeyFilter.keysOf(given, columns))
            .flatMap(wanted -> KeyRows.find(view, wanted));
  }
}
