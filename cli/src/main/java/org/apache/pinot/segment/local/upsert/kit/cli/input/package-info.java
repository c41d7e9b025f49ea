/** Events, from files in each format that the tool reads. */
package org.apache.pinot.segment.local.upsert.kit.cli.input;
