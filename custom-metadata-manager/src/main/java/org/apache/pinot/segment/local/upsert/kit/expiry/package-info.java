/**
 * TTLs, and the snapshots that they rest on. The two watermarks stay apart: an upsert table's
 * counts only committed rows, and a dedup table's counts each event at once, as on stock.
 */
package org.apache.pinot.segment.local.upsert.kit.expiry;
