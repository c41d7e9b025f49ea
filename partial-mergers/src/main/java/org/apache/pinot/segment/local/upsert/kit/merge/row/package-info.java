/** The steps of one event's merge. This is the code that runs for every event. */
package org.apache.pinot.segment.local.upsert.kit.merge.row;
