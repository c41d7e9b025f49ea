/** What the kit takes from a table's config and its server's, parsed and checked once. */
package org.apache.pinot.segment.local.upsert.kit.config;
