/** The command {@code verify}. */
package org.apache.pinot.segment.local.upsert.kit.cli.verify;
