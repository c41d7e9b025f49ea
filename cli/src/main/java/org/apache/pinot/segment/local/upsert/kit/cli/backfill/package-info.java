/** The {@code backfill} command. */
package org.apache.pinot.segment.local.upsert.kit.cli.backfill;
