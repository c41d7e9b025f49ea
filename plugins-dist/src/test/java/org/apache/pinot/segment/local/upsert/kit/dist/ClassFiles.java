package org.apache.pinot.segment.local.upsert.kit.dist;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.function.Failable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;

/** The archive's classes among those of one release of Pinot, read without being loaded. */
final class ClassFiles implements AutoCloseable {
  static final Path ARCHIVED_JAR =
      Path.of("target", "pinot-upsert-kit-" + System.getProperty("kit.version") + ".jar");

  /** Pinot's Maven jars have Guava and Jackson under their own names. */
  private static final Remapper UNSHADE =
      new Remapper(Opcodes.ASM9) {
        @Override
        public String map(String name) {
          return name.replace("org/apache/pinot/shaded/", "");
        }
      };

  final List<ClassNode> kit = new ArrayList<>();

  private final URLClassLoader released;
  private final Map<String, Optional<ClassNode>> known = new HashMap<>();

  ClassFiles(String release) throws IOException {
    // The controller's jar is published for 1.5 only.
    released =
        new URLClassLoader(
            FileUtils.toURLs(ArrayUtils.addAll(jarsOf(release), jarsOf("1.5", "controller"))),
            null);
    try (JarFile jar = new JarFile(ARCHIVED_JAR.toFile())) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().endsWith(".class")) {
          ClassNode type = read(jar.getInputStream(entry));
          kit.add(type);
          known.put(type.name, Optional.of(type));
        }
      }
    }
  }

  static File[] jarsOf(String release) {
    return jarsOf(release, "");
  }

  private static File[] jarsOf(String release, String named) {
    return new File("target/pinot", release).listFiles(jar -> jar.getName().contains(named));
  }

  private static ClassNode read(InputStream bytes) throws IOException {
    try (bytes) {
      ClassNode type = new ClassNode();
      new ClassReader(bytes).accept(new ClassRemapper(type, UNSHADE), ClassReader.SKIP_DEBUG);
      return type;
    }
  }

  Optional<ClassNode> find(String name) {
    return known.computeIfAbsent(
        name, unused -> locate(name).map(url -> Failable.get(() -> read(url.openStream()))));
  }

  /** The test's class path stands in for the JDK, and for each jar that was not fetched. */
  private Optional<URL> locate(String name) {
    URL inRelease = released.findResource(name + ".class");
    if (inRelease != null) {
      return Optional.of(inRelease);
    }
    return Optional.ofNullable(ClassLoader.getSystemResource(name + ".class"))
        .filter(
            url ->
                Arrays.stream(released.getURLs())
                    .noneMatch(jar -> url.getPath().contains("/" + artifactOf(jar) + "/")));
  }

  private static String artifactOf(URL jar) {
    return FilenameUtils.getName(jar.getPath()).replaceFirst("-\\d.*", "");
  }

  /** The class, then its superclasses, then all their interfaces. */
  List<ClassNode> lineageOf(String name) {
    List<ClassNode> lineage = new ArrayList<>();
    for (Optional<ClassNode> at = find(name);
        at.isPresent();
        at = Optional.ofNullable(at.get().superName).flatMap(this::find)) {
      lineage.add(at.get());
    }
    for (int i = 0; i < lineage.size(); i++) {
      lineage.get(i).interfaces.forEach(face -> find(face).ifPresent(lineage::add));
    }
    return lineage;
  }

  @Override
  public void close() throws IOException {
    released.close();
  }
}
