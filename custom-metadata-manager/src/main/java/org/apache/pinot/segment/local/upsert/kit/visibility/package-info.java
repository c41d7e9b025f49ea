/** Which rows of an upsert table are valid: in memory, and on disk for a restart. */
package org.apache.pinot.segment.local.upsert.kit.visibility;
