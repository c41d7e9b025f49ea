/** The subclasses of Pinot's managers, questions to its server, and every workaround for it. */
package org.apache.pinot.segment.local.upsert.kit.pinot;
