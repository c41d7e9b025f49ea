/** The {@code replay} command. */
package org.apache.pinot.segment.local.upsert.kit.cli.replay;
