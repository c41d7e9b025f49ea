/** The built-in rules, one class each, and how a name finds one. */
package org.apache.pinot.segment.local.upsert.kit.merge.rules;
