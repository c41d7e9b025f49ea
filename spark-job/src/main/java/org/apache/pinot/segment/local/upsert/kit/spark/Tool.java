package org.apache.pinot.segment.local.upsert.kit.spark;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.commons.lang3.function.FailableFunction;

/** The tool and its libraries, in a class loader of their own, since Spark has other versions. */
final class Tool {
  static final String PACKAGE = "org.apache.pinot.segment.local.upsert.kit.cli";
  private static final ClassLoader LOADER = Failable.get(Tool::unpack);

  private Tool() {}

  private static ClassLoader unpack() throws IOException, URISyntaxException {
    Path directory = Scratch.directory();
    List<URL> jars = new ArrayList<>();
    try (ZipFile own =
        new ZipFile(
            new File(Tool.class.getProtectionDomain().getCodeSource().getLocation().toURI()))) {
      for (ZipEntry entry : Collections.list(own.entries())) {
        if (entry.getName().endsWith(".jar")) {
          Path jar = directory.resolve(FilenameUtils.getName(entry.getName()));
          Files.copy(own.getInputStream(entry), jar);
          // The tool's own jar has the settings for logging.
          jars.add(entry.getName().equals("lib/cli.jar") ? 0 : jars.size(), jar.toUri().toURL());
        }
      }
    }
    for (String jar :
        StringUtils.split(
            System.getenv().getOrDefault("UPSERT_KIT_CLASSPATH", ""), File.pathSeparatorChar)) {
      jars.add(Path.of(jar).toUri().toURL());
    }
    return new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  static Object call(FailableFunction<ClassLoader, Object, ReflectiveOperationException> call) {
    return within(
        LOADER,
        () -> {
          try {
            return call.apply(LOADER);
          } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The tool has failed", e);
          }
        });
  }

  /** Both sides find their plugins through the thread. */
  static <T> T within(ClassLoader loader, Supplier<T> work) {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      return work.get();
    } finally {
      thread.setContextClassLoader(before);
    }
  }
}
