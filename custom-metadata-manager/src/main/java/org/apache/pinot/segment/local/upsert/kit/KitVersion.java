package org.apache.pinot.segment.local.upsert.kit;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.pinot.segment.local.upsert.kit.merge.InvalidSettingsException;
import org.apache.pinot.segment.local.upsert.kit.merge.SettingProblem;

/** The kit's version, and the Pinot releases that it runs on. */
public final class KitVersion {
  private static final Pattern SUPPORTED_PINOT = Pattern.compile("1\\.5\\.\\d+([-.+].*)?");

  private KitVersion() {}

  public static String get() {
    try (InputStream resource = KitVersion.class.getResourceAsStream("version.txt")) {
      return new String(resource.readAllBytes(), StandardCharsets.UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Each minor release of Pinot changes the protected methods that the kit builds on. */
  static void requireSupported(String pinotVersion) {
    if (!SUPPORTED_PINOT.matcher(pinotVersion).matches()) {
      throw new InvalidSettingsException(
          List.of(
              new SettingProblem(
                  "metadataManagerClass",
                  "kit " + get() + " supports Pinot 1.5.x, and this is Pinot " + pinotVersion,
                  "Install the kit's release for this Pinot, or go back to the stock manager")));
    }
  }
}
