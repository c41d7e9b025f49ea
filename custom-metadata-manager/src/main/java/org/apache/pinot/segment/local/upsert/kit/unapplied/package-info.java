/** Keeps the events that a table did not apply, as lines of JSON in files beside its segments. */
package org.apache.pinot.segment.local.upsert.kit.unapplied;
