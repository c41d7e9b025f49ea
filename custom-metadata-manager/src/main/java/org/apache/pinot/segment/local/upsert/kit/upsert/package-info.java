/** What events and segments do to the keys of an upsert table's partition. */
package org.apache.pinot.segment.local.upsert.kit.upsert;
