package org.apache.pinot.segment.local.upsert.kit.hash;

/** How a key is held. Keys of different forms are never equal. */
public enum KeyForm {
  /** Eight bytes, inside the slot. */
  WORD,
  /** Sixteen bytes, inside the slot. */
  PAIR,
  /** Any number of bytes, beside the slot. */
  BYTES
}
