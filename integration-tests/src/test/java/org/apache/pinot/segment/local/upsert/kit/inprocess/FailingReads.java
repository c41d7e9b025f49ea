package org.apache.pinot.segment.local.upsert.kit.inprocess;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.apache.commons.lang3.function.Failable;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReader;

/** Makes the reads of real segments fail part of the way through their loads. */
final class FailingReads implements Consumer<ImmutableSegment> {
  private final IntUnaryOperator rowsBeforeTheFault;
  private final Supplier<Throwable> fault;
  private volatile int loadsToSpoil;
  private volatile boolean over;

  /** The fault comes after a number of rows that follows from the segment's size. */
  FailingReads(int loads, IntUnaryOperator rowsBeforeTheFault, Supplier<Throwable> fault) {
    loadsToSpoil = loads;
    this.rowsBeforeTheFault = rowsBeforeTheFault;
    this.fault = fault;
  }

  void end() {
    over = true;
  }

  @Override
  @SuppressWarnings("unchecked")
  public void accept(ImmutableSegment segment) {
    if (over || loadsToSpoil == 0 || !(segment instanceof ImmutableSegmentImpl)) {
      return;
    }
    loadsToSpoil--;
    AtomicInteger rowsLeft =
        new AtomicInteger(
            rowsBeforeTheFault.applyAsInt(segment.getSegmentMetadata().getTotalDocs()));
    DataSource real = segment.getDataSource("ts");
    ForwardIndexReader<?> reader =
        proxy(
            ForwardIndexReader.class,
            (self, method, arguments) -> {
              if (rowsLeft.addAndGet(-rowsReadBy(method, arguments)) < 0 && !over && isLoading()) {
                throw fault.get();
              }
              return method.invoke(real.getForwardIndex(), arguments);
            });
    DataSource spoilt =
        proxy(
            DataSource.class,
            (self, method, arguments) ->
                method.getName().equals("getForwardIndex")
                    ? reader
                    : method.invoke(real, arguments));
    ((Map<String, DataSource>)
            Failable.get(() -> FieldUtils.readField(segment, "_dataSources", true)))
        .put("ts", spoilt);
  }

  private static int rowsReadBy(Method method, Object[] arguments) {
    return switch (method.getName()) {
      case "readDictIds" -> (int) arguments[1];
      case "getDictId", "getLong" -> 1;
      default -> 0;
    };
  }

  private static boolean isLoading() {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("enterRows")));
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
