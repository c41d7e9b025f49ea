/** Runs a backfill on Spark. It knows nothing of Pinot, and calls the tool that lies in its jar. */
package org.apache.pinot.segment.local.upsert.kit.spark;
