/** What the state column holds, and its bytes. docs/state.md gives the format. */
package org.apache.pinot.segment.local.upsert.kit.merge.state;
