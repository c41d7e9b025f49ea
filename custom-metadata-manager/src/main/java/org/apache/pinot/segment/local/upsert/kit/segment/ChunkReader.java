package org.apache.pinot.segment.local.upsert.kit.segment;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.pinot.segment.local.segment.readers.PinotSegmentColumnReader;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReaderContext;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a raw column of a sealed segment. Pinot's reader for one holds a direct buffer with the
 * chunk that it read last, so it is kept between reads only while {@link ReaderBuffers} has room.
 */
final class ChunkReader implements AutoCloseable {
  private final Supplier<PinotSegmentColumnReader> opener;
  private final boolean valuesVaryInSize;
  private final OptionalLong serverLimit;

  /** Empty during a read, so that another thread can close only a reader that is not in use. */
  private final AtomicReference<PinotSegmentColumnReader> idle = new AtomicReference<>();

  private long bufferBytes = -1;
  private int lastDocId = -1;

  /** Without a limit, the reader is for one pass over a segment, and is kept until it is closed. */
  ChunkReader(
      Supplier<PinotSegmentColumnReader> opener,
      boolean valuesVaryInSize,
      OptionalLong serverLimit) {
    this.opener = opener;
    this.valuesVaryInSize = valuesVaryInSize;
    this.serverLimit = serverLimit;
  }

  Object value(int docId) {
    return Objects.requireNonNull(read(docId, docId, reader -> reader.getValue(docId)));
  }

  /** Null if the values are too large for a block. */
  @Nullable DecodedBlock decode(DataType type, int first, int count) {
    DecodedBlock block =
        read(
            first,
            first + count - 1,
            reader -> DecodedBlock.of(type, count, i -> reader.getValue(first + i)));
    if (block == null) {
      // It stopped at some doc, which may be the next that is asked for.
      close();
    }
    return block;
  }

  private <T> @Nullable T read(
      int first, int last, Function<PinotSegmentColumnReader, @Nullable T> reading) {
    // Asked twice running for a value larger than a chunk, Pinot answers from another chunk.
    if (first == lastDocId && valuesVaryInSize) {
      close();
    }
    lastDocId = last;
    PinotSegmentColumnReader kept = idle.getAndSet(null);
    PinotSegmentColumnReader reader = kept != null ? kept : opener.get();
    boolean keep = false;
    try {
      T value = reading.apply(reader);
      keep = kept != null || findRoom();
      return value;
    } finally {
      if (keep) {
        idle.lazySet(reader);
      } else {
        close(reader);
        ReaderBuffers.release(this);
      }
    }
  }

  private boolean findRoom() {
    if (serverLimit.isEmpty()) {
      return true;
    }
    if (bufferBytes < 0) {
      try (PinotSegmentColumnReader fresh = opener.get()) {
        bufferBytes = buffersOf(fresh);
      } catch (IOException | IllegalAccessException e) {
        throw new IllegalStateException("Cannot measure a column reader's buffer", e);
      }
    }
    return ReaderBuffers.admit(this, bufferBytes, serverLimit.getAsLong());
  }

  /** Pinot tells no one a chunk's size, which was chosen when the segment was built. */
  private static long buffersOf(Object holder) throws IllegalAccessException {
    long bytes = 0;
    for (Field field : FieldUtils.getAllFieldsList(holder.getClass())) {
      Object value = FieldUtils.readField(field, holder, true);
      if (value instanceof ByteBuffer) {
        bytes += ((ByteBuffer) value).capacity();
      } else if (value instanceof ForwardIndexReaderContext) {
        bytes += buffersOf(value);
      }
    }
    return bytes;
  }

  /** For any thread. Says whether it closed a reader, which touches none of the segment's data. */
  boolean closeIfIdle() {
    PinotSegmentColumnReader reader = idle.getAndSet(null);
    if (reader != null) {
      close(reader);
    }
    return reader != null;
  }

  @Override
  public void close() {
    closeIfIdle();
    ReaderBuffers.release(this);
  }

  private static void close(PinotSegmentColumnReader reader) {
    try {
      reader.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
