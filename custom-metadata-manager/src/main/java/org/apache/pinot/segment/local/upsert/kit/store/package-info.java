/**
 * One partition's keys: the lock, the index and the numbers of segments. It knows where each key
 * is, and nothing of why; policies decide that, and call its one move.
 *
 * <p>A key's <b>holder</b> is the row that the index points to, and its only valid row. A
 * <b>rival</b> is any other row of the key. Of two rows, the one with the higher comparison value
 * <b>outranks</b> the other; a tie goes to the later row of one segment, to the newer copy of one
 * segment, and otherwise to the segment that the table's policy takes for the newer.
 *
 * <p>A segment is <b>provisional</b> while it consumes or loads, because its rows may still be
 * taken back. Each of its rows that matters has a <b>previous location</b>: the best rival that it
 * outranks. So a key has a <b>chain</b>, in order of rank, from its holder through provisional rows
 * to the first row that is not provisional:
 *
 * <pre>
 * holder, consuming  -&gt;  a row that is being loaded  -&gt;  a sealed row
 * </pre>
 *
 * <p>Three rules follow. A new row enters the chain at its rank ({@code Ranking}). When a
 * provisional segment goes, its rows leave their chains ({@code Retirement}), so an aborted
 * consumer and a failed load change nothing. And a snapshot lists the sealed rows at the ends of
 * chains, which are what a restart must find.
 */
package org.apache.pinot.segment.local.upsert.kit.store;
