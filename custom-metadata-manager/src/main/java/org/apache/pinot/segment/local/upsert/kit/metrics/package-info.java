/** What a table counts, and how Pinot publishes it. */
package org.apache.pinot.segment.local.upsert.kit.metrics;
