package org.apache.pinot.segment.local.upsert.kit.segment;

import java.util.Arrays;
import org.apache.pinot.segment.local.upsert.kit.hash.EncodedKey;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyEncoder;
import org.apache.pinot.segment.local.upsert.kit.hash.KeyForm;
import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A text key's whole dictionary, encoded in one sequential pass. Reading its entries in the order
 * of the docs would miss the cache once for each, and those misses cannot overlap.
 */
final class EncodedDictionary {
  // Bounds the heap that one load takes for a moment, at 16 bytes an entry.
  private static final int MAX_ENTRIES = 1 << 21;
  private static final int MAX_ENTRIES_PER_DOC = 4;

  private final ColumnBatch column;
  private final KeyEncoder encoder;
  private final long[] words;
  private final long[] hashes = new long[RowBatch.SIZE];

  private EncodedDictionary(ColumnBatch column, KeyEncoder encoder, int entries) {
    this.column = column;
    this.encoder = encoder;
    words = new long[2 * entries];
  }

  /** Returns null where that would not pay, or where some key does not fit in a slot. */
  static @Nullable EncodedDictionary of(ColumnBatch column, KeyEncoder encoder, int docs) {
    Dictionary dictionary = column.dictionary();
    if (dictionary == null
        || dictionary.getValueType() != DataType.STRING
        || dictionary.length() == 0
        || dictionary.length() > Math.min(MAX_ENTRIES, (long) MAX_ENTRIES_PER_DOC * docs)
        // The first entry tells most tables of other text, before any heap is taken.
        || !new EncodedDictionary(column, encoder, 1).encodeFrom(dictionary, 0)) {
      return null;
    }
    EncodedDictionary encoded = new EncodedDictionary(column, encoder, dictionary.length());
    for (int first = 0; first < dictionary.length(); first += RowBatch.SIZE) {
      if (!encoded.encodeFrom(dictionary, first)) {
        return null;
      }
    }
    return encoded;
  }

  /** Encodes one batch of entries, and says whether they all fit. */
  private boolean encodeFrom(Dictionary dictionary, int first) {
    int[] dictIds = new int[Math.min(RowBatch.SIZE, words.length / 2 - first)];
    Arrays.setAll(dictIds, i -> first + i);
    byte[][] texts = new byte[dictIds.length][];
    dictionary.readBytesValues(dictIds, dictIds.length, texts);
    EncodedKey key = new EncodedKey();
    Object[] value = new Object[1];
    for (int i = 0; i < texts.length; i++) {
      value[0] = texts[i];
      encoder.encode(value, key);
      if (key.form() == KeyForm.BYTES) {
        return false;
      }
      words[2 * dictIds[i]] = key.hash();
      words[2 * dictIds[i] + 1] = key.second();
    }
    return true;
  }

  void readKeys(RowBatch batch) {
    int[] dictIds = column.readDictIds(batch.docIds, batch.count);
    // In a loop of their own, these cache misses overlap.
    for (int row = 0; row < batch.count; row++) {
      hashes[row] = words[2 * dictIds[row]];
    }
    KeyForm form = encoder.form();
    for (int row = 0; row < batch.count; row++) {
      batch.keys[row].set(form, hashes[row], words[2 * dictIds[row] + 1]);
    }
  }
}
