package org.apache.pinot.segment.local.upsert.kit.memory;

import static org.apache.pinot.segment.local.upsert.kit.memory.NativeMemory.BYTE_ARRAY_START;
import static org.apache.pinot.segment.spi.memory.unsafe.Unsafer.UNSAFE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A growable run of zeroed native memory, made of pages. Every access goes through the page table,
 * so one out of bounds or after release throws.
 */
public final class Region {
  public static final int PAGE_BYTES = Page.BYTES;
  private static final int WORD_SHIFT = Page.SHIFT - 3;
  private static final int WORD_MASK = (1 << WORD_SHIFT) - 1;
  private static final long[] NO_ADDRESSES = {};

  private final PagePool pool;
  private final List<Page> pages = new ArrayList<>(0);
  private long[] addresses = NO_ADDRESSES;

  Region(PagePool pool) {
    this.pool = pool;
  }

  public long bytes() {
    return (long) addresses.length << Page.SHIFT;
  }

  /** Grows to at least this size. If that fails, the content is unchanged. */
  public void ensureBytes(long wanted) {
    while (bytes() < wanted) {
      Page page = pool.take();
      UNSAFE.setMemory(page.address, Page.BYTES, (byte) 0);
      pages.add(page);
      addresses = Arrays.copyOf(addresses, pages.size());
      adopt(page, pages.size() - 1);
    }
  }

  public long getWord(int index) {
    return UNSAFE.getLong(wordAddress(index));
  }

  public void setWord(int index, long value) {
    UNSAFE.putLong(wordAddress(index), value);
  }

  /** Reads at a byte offset that is a multiple of four. */
  public int getInt(int offset) {
    return UNSAFE.getInt(byteAddress(offset & -Integer.BYTES));
  }

  public void setInt(int offset, int value) {
    UNSAFE.putInt(byteAddress(offset & -Integer.BYTES), value);
  }

  public byte[] getBytes(int offset, int length) {
    byte[] bytes = new byte[length];
    for (int done = 0; done < length; ) {
      int piece = pieceAt(offset + done, length - done);
      UNSAFE.copyMemory(null, byteAddress(offset + done), bytes, BYTE_ARRAY_START + done, piece);
      done += piece;
    }
    return bytes;
  }

  public void setBytes(int offset, byte[] bytes) {
    for (int done = 0; done < bytes.length; ) {
      int piece = pieceAt(offset + done, bytes.length - done);
      UNSAFE.copyMemory(bytes, BYTE_ARRAY_START + done, null, byteAddress(offset + done), piece);
      done += piece;
    }
  }

  /** Returns all pages to the pool, leaving an empty region. */
  public void release() {
    addresses = NO_ADDRESSES;
    pages.forEach(pool::giveBack);
    pages.clear();
  }

  long addressOfPage(int position) {
    return addresses[position];
  }

  void move(Page from, Page to) {
    UNSAFE.copyMemory(from.address, to.address, Page.BYTES);
    adopt(to, from.position);
    pool.giveBack(from);
  }

  private void adopt(Page page, int position) {
    page.owner = this;
    page.position = position;
    pages.set(position, page);
    addresses[position] = page.address;
  }

  private long wordAddress(int index) {
    return addresses[index >>> WORD_SHIFT] + ((long) (index & WORD_MASK) << 3);
  }

  private long byteAddress(int offset) {
    return addresses[offset >>> Page.SHIFT] + (offset & (Page.BYTES - 1));
  }

  private static int pieceAt(int offset, int remaining) {
    return Math.min(remaining, Page.BYTES - (offset & (Page.BYTES - 1)));
  }
}
