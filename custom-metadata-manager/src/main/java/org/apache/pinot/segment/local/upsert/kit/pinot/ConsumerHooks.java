package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.lang.reflect.Field;
import org.apache.commons.lang3.function.Failable;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.pinot.core.data.manager.realtime.RealtimeSegmentDataManager;
import org.apache.pinot.segment.local.data.manager.SegmentDataManager;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.upsert.kit.upsert.UpsertEvents;
import org.apache.pinot.spi.config.table.TableConfig;

/** Joins a segment's events to private parts of Pinot's consumer, which offers no other way. */
final class ConsumerHooks {
  private static final String CONFIG = "_tableConfig";

  private ConsumerHooks() {}

  /** Between the segment's registration and the start of its consumer's thread. */
  static void attach(TableDataManager server, String segment, UpsertEvents events) {
    SegmentDataManager consumer = server.acquireSegment(segment);
    if (consumer == null) {
      return;
    }
    try {
      if (consumer instanceof RealtimeSegmentDataManager) {
        StreamTap.attach(server, (RealtimeSegmentDataManager) consumer, events);
        Field config = FieldUtils.getField(RealtimeSegmentDataManager.class, CONFIG, true);
        events.guardTies(
            (TableConfig) config.get(consumer),
            unsorted -> Failable.run(() -> config.set(consumer, unsorted)));
      }
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("The consumer of " + segment + " cannot be watched", e);
    } finally {
      server.releaseSegment(consumer);
    }
  }
}
