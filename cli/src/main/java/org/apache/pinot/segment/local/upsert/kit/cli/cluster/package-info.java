/** Talking to a running cluster, through its controller alone. */
package org.apache.pinot.segment.local.upsert.kit.cli.cluster;
