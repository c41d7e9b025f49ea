/** Changes a running table's segments: one command at a time, and between two commits. */
package org.apache.pinot.segment.local.upsert.kit.cli.live;
