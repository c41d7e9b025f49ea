/**
 * What queries see of a partition.
 *
 * <p>A key's <b>shown row</b> is the first in its chain whose segment is consuming or sealed. So a
 * load changes nothing until it is sealed, and a segment that leaves changes all at once. An
 * <b>epoch</b> lasts from one such change to the next, and within it only events change shown rows.
 * Each writes its change to the <b>journal</b>, which is all that it does for queries.
 *
 * <p>A <b>view</b> has the shown rows at one position of the journal, and never changes. A query
 * makes the next from the last and the journal. In a new epoch, or when the journal has run on too
 * far, it copies the bitmaps of those segments that have changed.
 */
package org.apache.pinot.segment.local.upsert.kit.view;
