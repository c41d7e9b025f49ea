/** What events and segments do to the keys of a dedup table's partition. */
package org.apache.pinot.segment.local.upsert.kit.dedup.policy;
