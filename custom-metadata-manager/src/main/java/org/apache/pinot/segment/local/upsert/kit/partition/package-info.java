/** What the partitions of upsert and dedup tables have in common, above the key store. */
package org.apache.pinot.segment.local.upsert.kit.partition;
