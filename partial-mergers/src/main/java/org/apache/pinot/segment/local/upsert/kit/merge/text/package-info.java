/** How sizes and types are written. It uses nothing else of the kit. */
package org.apache.pinot.segment.local.upsert.kit.merge.text;
