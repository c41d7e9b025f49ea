/**
 * Works on a table's keys outside any server. Events and stored rows are sorted by key on disk
 * ({@code Spill}), a {@code KeyWork} sees each key once, and what it gives becomes segments.
 *
 * <p>A key's <em>word</em> is its partition and 48 bits of its hash. A <em>slice</em> is a range of
 * words that one thread works on.
 */
package org.apache.pinot.segment.local.upsert.kit.cli.batch;
