/** The {@code restore} command. */
package org.apache.pinot.segment.local.upsert.kit.cli.restore;
