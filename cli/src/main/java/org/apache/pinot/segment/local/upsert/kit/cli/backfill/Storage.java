package org.apache.pinot.segment.local.upsert.kit.cli.backfill;

import java.nio.file.Path;
import java.util.List;

/** Where a backfill's files lie: on this machine, or wherever Spark reaches. */
public interface Storage {
  /** The names in a folder; none if it is missing. */
  List<String> list(String folder);

  /** A file or a folder, into a folder that is made if need be. */
  void move(String from, String to);

  void delete(String path);

  /** Moves a file of this machine there. */
  void put(Path file, String to);

  /** The file or folder itself if it is on this machine, and otherwise a copy in the directory. */
  Path get(String path, Path directory);
}
