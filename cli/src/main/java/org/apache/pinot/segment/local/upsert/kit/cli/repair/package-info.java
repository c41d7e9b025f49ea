/** The {@code sql} and {@code purge} commands. */
package org.apache.pinot.segment.local.upsert.kit.cli.repair;
