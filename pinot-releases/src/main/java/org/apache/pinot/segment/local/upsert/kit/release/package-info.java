/**
 * All that differs between the releases of Pinot that one jar runs on. The rest of the kit uses
 * only what they have in common, and asks here about everything else.
 *
 * <p>A {@link org.apache.pinot.segment.local.upsert.kit.release.Feature} is something that a
 * release does or allows. A {@link org.apache.pinot.segment.local.upsert.kit.release.Member} is a
 * method that has another name or signature, or none, in some release. Each is looked up once and
 * turned into an ordinary class, as a lambda is, so calling it involves no reflection.
 *
 * <p>To add a release, such as 1.7:
 *
 * <ol>
 *   <li>Add it to {@code PinotRelease}, and its jars to {@code plugins-dist/pom.xml}.
 *   <li>Run {@code mvn verify}. {@code LinkageIT} names each reference and override that it breaks.
 *       Make a {@code Member} of each reference; one keeps its signature until it is given another.
 *   <li>Read what changed in Pinot's upsert managers, {@code MutableSegmentImpl.index}, the table
 *       data managers and {@code TableConfigUtils}, and add a {@code Feature} for each difference.
 *   <li>Run the tests with {@code -Dpinot.version}, then the cluster tests and {@code UpgradeIT}.
 * </ol>
 */
package org.apache.pinot.segment.local.upsert.kit.release;
