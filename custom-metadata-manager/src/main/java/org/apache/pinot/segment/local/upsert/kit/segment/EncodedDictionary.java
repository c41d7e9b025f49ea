package org.apache.pinot.segment.local.upsert.kit.segment;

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
  private final KeyForm form;
  private final long[] words;

  private EncodedDictionary(ColumnBatch column, KeyForm form, long[] words) {
    this.column = column;
    this.form = form;
    this.words = words;
  }

  /** Returns null where that would not pay, or where some key does not fit in a slot. */
  static @Nullable EncodedDictionary of(ColumnBatch column, KeyEncoder encoder, int docs) {
    Dictionary dictionary = column.dictionary();
    if (dictionary == null
        || dictionary.getValueType() != DataType.STRING
        || dictionary.length() > Math.min(MAX_ENTRIES, (long) MAX_ENTRIES_PER_DOC * docs)) {
      return null;
    }
    long[] words = {};
    EncodedKey key = new EncodedKey();
    Object[] value = new Object[1];
    for (int dictId = 0; dictId < dictionary.length(); dictId++) {
      value[0] = dictionary.getBytesValue(dictId);
      encoder.encode(value, key);
      if (key.form() == KeyForm.BYTES) {
        return null;
      } else if (dictId == 0) {
        words = new long[2 * dictionary.length()];
      }
      words[2 * dictId] = key.hash();
      words[2 * dictId + 1] = key.second();
    }
    return new EncodedDictionary(column, encoder.form(), words);
  }

  void readKeys(RowBatch batch) {
    int[] dictIds = column.readDictIds(batch.docIds, batch.count);
    for (int row = 0; row < batch.count; row++) {
      batch.keys[row].set(form, words[2 * dictIds[row]], words[2 * dictIds[row] + 1]);
    }
  }
}
