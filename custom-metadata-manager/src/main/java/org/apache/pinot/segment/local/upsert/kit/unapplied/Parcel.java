package org.apache.pinot.segment.local.upsert.kit.unapplied;

import java.util.List;

/** Lines of one file and one partition, on their way to another server. */
public final class Parcel {
  /** The name of that file, which tells the lines' kind and age. */
  public final String file;

  public final List<String> lines;

  public Parcel(String file, List<String> lines) {
    this.file = file;
    this.lines = lines;
  }
}
