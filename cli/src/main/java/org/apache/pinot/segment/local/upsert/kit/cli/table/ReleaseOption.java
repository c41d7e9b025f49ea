package org.apache.pinot.segment.local.upsert.kit.cli.table;

import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.release.PinotRelease;
import picocli.CommandLine.Option;

/** The argument that names the release of Pinot whose rules apply. */
public final class ReleaseOption {
  @Option(
      names = "--pinot",
      paramLabel = "1.5|1.6",
      description = "The release of Pinot that the table is for (default: 1.5).")
  private String version = PinotRelease.V1_5.toString();

  public PinotRelease get() {
    return PinotRelease.of(version.strip())
        .orElseThrow(
            () ->
                new Mistake(
                    "--pinot takes "
                        + StringUtils.join(PinotRelease.values(), " or ")
                        + ", not '"
                        + version
                        + "'"));
  }
}
