package org.apache.pinot.segment.local.upsert.kit.segment;

import java.util.Arrays;
import java.util.Objects;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.segment.spi.compression.ChunkCompressionType;
import org.apache.pinot.segment.spi.index.reader.ForwardIndexReader;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** The blocks that {@link ValueCache} holds of one compressed column of a sealed segment. */
final class CachedColumn implements AutoCloseable {
  /** Enough misses to tell how often a block is read. */
  private static final int SAMPLE = 16;

  private static final int TOO_LARGE = -1;

  private final DataType type;
  private final int docs;
  private final long limit;
  private final @Nullable DecodedBlock[] blocks;
  private final byte[] misses;
  private final long[] firstMiss;

  /** That of the largest block so far. */
  private int expectedBytes = DecodedBlock.DOCS * Integer.BYTES;

  private CachedColumn(DataType type, int docs, long limit) {
    this.type = type;
    this.docs = docs;
    this.limit = limit;
    blocks = new DecodedBlock[docs / DecodedBlock.DOCS + 1];
    misses = new byte[blocks.length];
    firstMiss = new long[blocks.length];
  }

  /** Null for a column that is as fast without. */
  static @Nullable CachedColumn of(IndexSegment segment, String column, long limit) {
    ForwardIndexReader<?> values = segment.getDataSource(column).getForwardIndex();
    if (limit == 0
        || values == null
        || values.isDictionaryEncoded()
        || segment instanceof MutableSegment) {
      return null;
    }
    ChunkCompressionType codec = values.getCompressionType();
    return codec == ChunkCompressionType.PASS_THROUGH
            || !DecodedBlock.canHold(values.getStoredType())
        ? null
        : new CachedColumn(
            values.getStoredType(), segment.getSegmentMetadata().getTotalDocs(), limit);
  }

  Object value(int docId, ChunkReader reader) {
    int number = docId / DecodedBlock.DOCS;
    DecodedBlock block = blocks[number];
    Object value = block == null ? null : block.value(docId % DecodedBlock.DOCS);
    ValueCache.count(value != null);
    if (value != null) {
      return value;
    }
    Object read = reader.value(docId);
    blocks[number] = isWanted(number) ? decode(number, reader) : null;
    return read;
  }

  /** A block that is read once is not worth decoding, even if there is room. */
  private boolean isWanted(int number) {
    if (misses[number] == TOO_LARGE) {
      return false;
    }
    int count = ++misses[number];
    if (count == 1) {
      firstMiss[number] = System.nanoTime();
      return false;
    }
    if (count < SAMPLE && ValueCache.bytes() + expectedBytes > limit) {
      return false;
    }
    misses[number] = 0;
    double rate = (count - 1.0) / Math.max(1, System.nanoTime() - firstMiss[number]);
    return ValueCache.makeRoom(expectedBytes, limit, rate);
  }

  private @Nullable DecodedBlock decode(int number, ChunkReader reader) {
    int first = number * DecodedBlock.DOCS;
    DecodedBlock block = reader.decode(type, first, Math.min(DecodedBlock.DOCS, docs - first));
    if (block == null) {
      misses[number] = TOO_LARGE;
    } else {
      expectedBytes = Math.max(expectedBytes, block.size());
      ValueCache.add(block, limit);
    }
    return block;
  }

  @Override
  public void close() {
    Arrays.stream(blocks).filter(Objects::nonNull).forEach(ValueCache::release);
  }
}
