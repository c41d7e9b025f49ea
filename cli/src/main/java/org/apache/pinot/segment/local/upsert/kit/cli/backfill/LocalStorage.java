package org.apache.pinot.segment.local.upsert.kit.cli.backfill;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;

/** This machine's files. */
final class LocalStorage implements Storage {
  @Override
  public List<String> list(String folder) {
    File file = new File(folder);
    if (file.isFile()) {
      throw new Mistake(folder + " is a file, not a folder");
    }
    return List.of(Objects.requireNonNullElse(file.list(), new String[0]));
  }

  @Override
  public void move(String from, String to) {
    try {
      if (new File(from).isDirectory()) {
        FileUtils.moveDirectory(new File(from), new File(to));
      } else {
        FileUtils.createParentDirectories(new File(to));
        Files.move(Path.of(from), Path.of(to), StandardCopyOption.REPLACE_EXISTING);
      }
    } catch (IOException e) {
      throw new Mistake("cannot write " + to + ": " + e, e);
    }
  }

  @Override
  public void delete(String path) {
    FileUtils.deleteQuietly(new File(path));
  }

  @Override
  public void put(Path file, String to) {
    move(file.toString(), to);
  }

  @Override
  public Path get(String path, Path directory) {
    return Path.of(path);
  }
}
