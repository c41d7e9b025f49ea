package org.apache.pinot.segment.local.upsert.kit.release;

import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.pinot.common.version.PinotVersion;

/** The minor releases of Pinot that the kit runs on, oldest first. */
public enum PinotRelease {
  V1_5("1.5"),
  V1_6("1.6");

  private static final Optional<PinotRelease> RUNNING = of(PinotVersion.VERSION);

  private final String number;

  PinotRelease(String number) {
    this.number = number;
  }

  /** Takes a release or any version of it, such as 1.6 or 1.6.0-SNAPSHOT. */
  public static Optional<PinotRelease> of(String version) {
    return Arrays.stream(values())
        .filter(
            release -> version.matches(Pattern.quote(release.number) + "(\\.(x|\\d+)([-.+].*)?)?"))
        .findFirst();
  }

  public static boolean runsOnSupported() {
    return RUNNING.isPresent();
  }

  /** The release of the Pinot on the class path. */
  public static PinotRelease running() {
    return RUNNING.orElseThrow(
        () -> new IllegalStateException("Pinot Upsert Kit " + whyUnsupported()));
  }

  /** The rest of a sentence that begins with the kit's name. */
  public static String whyUnsupported() {
    return Arrays.stream(values())
        .map(release -> release + ".x")
        .collect(
            Collectors.joining(
                " and ", "supports Pinot ", ", and this is Pinot " + PinotVersion.VERSION));
  }

  public boolean has(Feature feature) {
    return compareTo(feature.since) >= 0;
  }

  @Override
  public String toString() {
    return number;
  }
}
