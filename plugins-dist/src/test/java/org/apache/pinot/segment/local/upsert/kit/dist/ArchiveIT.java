package org.apache.pinot.segment.local.upsert.kit.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ArchiveIT {
  private static final String NAME = "pinot-upsert-kit-" + System.getProperty("kit.version");
  private static final String KIT = "org/apache/pinot/segment/local/upsert/kit/";
  private static final int JAVA_11 = 55;
  private static final List<String> FILES = new ArrayList<>();
  private static final Map<String, byte[]> CLASSES = new TreeMap<>();

  @BeforeAll
  static void unpack() throws IOException {
    try (var tar =
        new TarArchiveInputStream(
            new GZIPInputStream(Files.newInputStream(Path.of("target", NAME + ".tar.gz"))))) {
      for (TarArchiveEntry file = tar.getNextEntry(); file != null; file = tar.getNextEntry()) {
        if (file.isFile()) {
          FILES.add(file.getName());
          var jar = new ZipInputStream(new ByteArrayInputStream(tar.readAllBytes()));
          for (ZipEntry entry = jar.getNextEntry(); entry != null; entry = jar.getNextEntry()) {
            if (entry.getName().endsWith(".class")) {
              CLASSES.put(entry.getName(), jar.readAllBytes());
            }
          }
        }
      }
    }
  }

  @Test
  void holdsOneJarWherePinotLooksForIt() {
    assertThat(FILES).containsExactly("plugins/pinot-upsert-kit/" + NAME + ".jar");
  }

  @Test
  void holdsTheKitsClassesAndNoOthers() {
    assertThat(CLASSES.keySet())
        .contains(KIT + "OffHeapTableUpsertMetadataManager.class", KIT + "merge/RuleMerger.class")
        .allMatch(name -> name.startsWith(KIT));
  }

  @Test
  void everyClassLoadsOnJava11() {
    assertThat(CLASSES.values()).allMatch(bytes -> ByteBuffer.wrap(bytes).getShort(6) == JAVA_11);
  }

  @Test
  void refersToGuavaAndJacksonOnlyWherePinotAllHasThem() {
    Pattern plain = Pattern.compile("(?<!shaded/)com/(google/common|fasterxml/jackson)");
    Map<String, String> texts = new TreeMap<>();
    CLASSES.forEach(
        (name, bytes) -> texts.put(name, new String(bytes, StandardCharsets.ISO_8859_1)));
    assertThat(texts.keySet()).noneMatch(name -> plain.matcher(texts.get(name)).find());
    assertThat(texts.values()).anyMatch(text -> text.contains("pinot/shaded/com/google/common"));
  }
}
