/** The command {@code apply}. */
package org.apache.pinot.segment.local.upsert.kit.cli.apply;
