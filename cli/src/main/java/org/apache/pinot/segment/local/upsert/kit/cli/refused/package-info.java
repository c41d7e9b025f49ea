/** The command {@code refused}. */
package org.apache.pinot.segment.local.upsert.kit.cli.refused;
