package org.apache.pinot.segment.local.upsert.kit.spark;

import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.spark.util.SerializableConfiguration;

/** Files wherever Spark's Hadoop reaches. */
final class SharedFiles implements Serializable {
  private static final long serialVersionUID = 1L;

  private final SerializableConfiguration settings;

  SharedFiles(Configuration settings) {
    this.settings = new SerializableConfiguration(settings);
  }

  /** A local disk would get a checksum file beside each of a segment's. */
  private FileSystem systemOf(Path path) throws IOException {
    FileSystem system = path.getFileSystem(settings.value());
    return system instanceof ChecksumFileSystem checked ? checked.getRawFileSystem() : system;
  }

  /** A folder stands for its files and those below it, less hidden ones and a job's markers. */
  List<String> below(String name) throws IOException {
    Path path = new Path(name);
    FileStatus status = systemOf(path).getFileStatus(path);
    if (status.isFile()) {
      return List.of(status.getPath().toString());
    }
    List<String> files = new ArrayList<>();
    for (String child : list(name)) {
      if (!StringUtils.startsWithAny(child, ".", "_")) {
        files.addAll(below(name + "/" + child));
      }
    }
    return files;
  }

  List<String> list(String folder) throws IOException {
    Path path = new Path(folder);
    return systemOf(path).exists(path)
        ? Arrays.stream(systemOf(path).listStatus(path))
            .map(each -> each.getPath().getName())
            .sorted()
            .toList()
        : List.of();
  }

  void move(String from, String to) throws IOException {
    Path source = new Path(from);
    Path target = new Path(to);
    FileSystem system = systemOf(target);
    system.mkdirs(target.getParent());
    if (!system.getUri().equals(systemOf(source).getUri())) {
      FileUtil.copy(systemOf(source), source, system, target, true, settings.value());
    } else if (!system.rename(source, target)) {
      throw new IOException("cannot move " + from + " to " + to);
    }
  }

  void delete(String name) throws IOException {
    systemOf(new Path(name)).delete(new Path(name), true);
  }

  void put(File file, String to) throws IOException {
    Path source = new Path(file.toURI());
    FileUtil.copy(
        systemOf(source), source, systemOf(new Path(to)), new Path(to), true, settings.value());
  }

  void get(String from, File file) throws IOException {
    FileUtil.copy(systemOf(new Path(from)), new Path(from), file, false, settings.value());
  }
}
