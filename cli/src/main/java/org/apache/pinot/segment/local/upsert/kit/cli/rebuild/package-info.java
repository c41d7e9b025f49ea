/** The {@code rebuild} command. */
package org.apache.pinot.segment.local.upsert.kit.cli.rebuild;
