/** A table's columns, and what it takes to store a value in one. */
package org.apache.pinot.segment.local.upsert.kit.merge.schema;
