package org.apache.pinot.segment.local.upsert.kit.inprocess;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.spi.ImmutableSegment;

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
  public void accept(ImmutableSegment segment) {
    if (over || loadsToSpoil == 0 || !(segment instanceof ImmutableSegmentImpl)) {
      return;
    }
    loadsToSpoil--;
    AtomicInteger rowsLeft =
        new AtomicInteger(
            rowsBeforeTheFault.applyAsInt(segment.getSegmentMetadata().getTotalDocs()));
    WatchedReads.watch(
        segment,
        "ts",
        rows -> {
          if (rowsLeft.addAndGet(-rows) < 0 && !over && isLoading()) {
            throw ExceptionUtils.asRuntimeException(fault.get());
          }
        });
  }

  private static boolean isLoading() {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("enterRows")));
  }
}
