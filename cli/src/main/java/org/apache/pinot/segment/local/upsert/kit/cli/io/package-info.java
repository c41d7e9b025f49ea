/** Reading events and JSON, and printing rows and messages. */
package org.apache.pinot.segment.local.upsert.kit.cli.io;
