package org.apache.pinot.segment.local.upsert.kit.segment;

/** What all tables of a server may hold in order to read stored rows faster. */
public final class ReadLimits {
  /** See {@link ReaderBuffers}. */
  public final long readerBytes;

  /** See {@link ValueCache}. */
  public final long cacheBytes;

  public ReadLimits(long readerBytes, long cacheBytes) {
    this.readerBytes = readerBytes;
    this.cacheBytes = cacheBytes;
  }
}
