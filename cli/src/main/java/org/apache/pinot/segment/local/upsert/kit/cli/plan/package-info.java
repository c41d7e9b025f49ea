/** The {@code plan} command. */
package org.apache.pinot.segment.local.upsert.kit.cli.plan;
