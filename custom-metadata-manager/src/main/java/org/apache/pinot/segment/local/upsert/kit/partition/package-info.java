/**
 * The lifecycle that upsert and dedup tables share: segments come and go, events wait for those
 * that are missing, and a stop ends it all. A {@code TablePolicy} says what the rows mean.
 */
package org.apache.pinot.segment.local.upsert.kit.partition;
