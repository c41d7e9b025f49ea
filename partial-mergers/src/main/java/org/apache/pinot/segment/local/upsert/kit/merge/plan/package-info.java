/** Binds settings to a schema, which gives the plan that events run through. */
package org.apache.pinot.segment.local.upsert.kit.merge.plan;
