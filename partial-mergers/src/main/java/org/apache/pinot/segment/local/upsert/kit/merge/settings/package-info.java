/** Parses a table's settings, and finds the mistakes that need no schema. */
package org.apache.pinot.segment.local.upsert.kit.merge.settings;
