/**
 * One partition's keys: the lock, the index, the numbers of segments, and reclaiming. It knows
 * where each key is, and nothing of why; policies decide that, and call its one move.
 */
package org.apache.pinot.segment.local.upsert.kit.store;
