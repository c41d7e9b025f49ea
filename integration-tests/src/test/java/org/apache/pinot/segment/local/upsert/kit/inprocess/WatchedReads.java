package org.apache.pinot.segment.local.upsert.kit.inprocess;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.function.IntConsumer;
import org.apache.commons.lang3.function.Failable;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReader;

/** Tells a test of each read of a real segment's column, before it happens. */
final class WatchedReads {
  private WatchedReads() {}

  /** The watcher gets the number of rows that are about to be read. */
  @SuppressWarnings("unchecked")
  static void watch(ImmutableSegment segment, String column, IntConsumer watcher) {
    DataSource real = segment.getDataSource(column);
    ForwardIndexReader<?> reader =
        proxy(
            ForwardIndexReader.class,
            (self, method, arguments) -> {
              switch (method.getName()) {
                case "readDictIds" -> watcher.accept((int) arguments[1]);
                case "getDictId", "getLong" -> watcher.accept(1);
                default -> {}
              }
              return method.invoke(real.getForwardIndex(), arguments);
            });
    DataSource watched =
        proxy(
            DataSource.class,
            (self, method, arguments) ->
                method.getName().equals("getForwardIndex")
                    ? reader
                    : method.invoke(real, arguments));
    ((Map<String, DataSource>)
            Failable.get(() -> FieldUtils.readField(segment, "_dataSources", true)))
        .put(column, watched);
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
