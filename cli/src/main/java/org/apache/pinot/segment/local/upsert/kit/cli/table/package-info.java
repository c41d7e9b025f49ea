/** Finds and reads a table's config and schema. */
package org.apache.pinot.segment.local.upsert.kit.cli.table;
