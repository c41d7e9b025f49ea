package org.apache.pinot.segment.local.upsert.kit.config;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import org.apache.pinot.segment.local.upsert.kit.merge.InvalidSettingsException;
import org.apache.pinot.segment.local.upsert.kit.merge.settings.Problems;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import org.jspecify.annotations.Nullable;

/** The kit's version, and the Pinot releases that it runs on. */
public final class KitVersion {

  private KitVersion() {}

  public static String get() {
    try (InputStream resource = KitVersion.class.getResourceAsStream("version.txt")) {
      return new String(resource.readAllBytes(), StandardCharsets.UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Null on a supported release. Each changes the protected methods that the kit builds on. */
  public static @Nullable InvalidSettingsException refusalOfThisPinot() {
    return PinotRelease.runsOnSupported()
        ? null
        : Problems.of(
            "metadataManagerClass",
            "kit " + get() + " " + PinotRelease.whyUnsupported(),
            "Install the kit's release for this Pinot, or go back to the stock manager");
  }
}
