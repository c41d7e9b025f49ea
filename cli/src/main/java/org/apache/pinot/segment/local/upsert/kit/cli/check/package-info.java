/** The {@code check} command. */
package org.apache.pinot.segment.local.upsert.kit.cli.check;
