/** The command {@code init}. */
package org.apache.pinot.segment.local.upsert.kit.cli.init;
