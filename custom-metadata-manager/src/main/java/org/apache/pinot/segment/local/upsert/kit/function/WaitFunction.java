package org.apache.pinot.segment.local.upsert.kit.function;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.spi.annotations.ScalarFunction;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;

/**
 * Lets SQL ask whether a table's events wait. No query reaches a dedup table's manager, and the
 * broker passes on the trace of only one server of a host.
 */
public final class WaitFunction {
  public static final String NAME = "upsertKitAwaitedSegments";

  private static final Map<String, LongSupplier> BY_TABLE = new ConcurrentHashMap<>();

  private WaitFunction() {}

  /** For any segment from the table's stream, how many segments this server's events wait for. */
  @ScalarFunction
  public static long upsertKitAwaitedSegments(String segment) {
    return BY_TABLE.getOrDefault(StringUtils.substringBefore(segment, "__"), () -> 0).getAsLong();
  }

  /** Gives what withdraws it. */
  public static Runnable publish(String table, LongSupplier awaited) {
    String name = TableNameBuilder.extractRawTableName(table);
    BY_TABLE.put(name, awaited);
    return () -> BY_TABLE.remove(name, awaited);
  }
}
