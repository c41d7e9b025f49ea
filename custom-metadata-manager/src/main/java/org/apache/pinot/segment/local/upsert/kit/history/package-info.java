/**
 * Keeps the pages of keys' histories: finds them for merges, and lets compaction have those that
 * are no longer needed. A page is an earlier row of a key, whose state has events that later rows
 * lack.
 */
package org.apache.pinot.segment.local.upsert.kit.history;
