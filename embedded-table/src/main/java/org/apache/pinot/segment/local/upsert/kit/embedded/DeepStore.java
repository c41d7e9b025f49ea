package org.apache.pinot.segment.local.upsert.kit.embedded;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.configuration2.ex.ConfigurationException;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.common.metadata.segment.SegmentZKMetadata;
import org.apache.pinot.common.utils.TarCompressionUtils;
import org.apache.pinot.common.utils.fetcher.SegmentFetcherFactory;
import org.apache.pinot.segment.spi.index.metadata.SegmentMetadataImpl;
import org.apache.pinot.spi.env.PinotConfiguration;

/** The archives that a server downloads finished segments from. */
final class DeepStore {
  static final String DIRECTORY = "deep-store";

  static {
    try {
      // Until then, Pinot's fetchers make no attempt at all.
      SegmentFetcherFactory.init(new PinotConfiguration());
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private final Path directory;

  DeepStore(Path tableDirectory) {
    directory = tableDirectory.resolve(DIRECTORY);
  }

  /** Archives built files, and returns the record that a controller would make of them. */
  SegmentZKMetadata put(String name, Path built, long creationTimeMs) {
    try {
      Files.createDirectories(directory);
      TarCompressionUtils.createCompressedTarFile(built.toFile(), archiveOf(name));
      SegmentMetadataImpl files = new SegmentMetadataImpl(built.toFile());
      SegmentZKMetadata metadata =
          SegmentCatalog.recordOf(name, creationTimeMs, files.getTotalDocs());
      metadata.setCrc(Long.parseLong(files.getCrc()));
      metadata.setDownloadUrl(archiveOf(name).toURI().toString());
      return metadata;
    } catch (IOException | ConfigurationException e) {
      throw new IllegalStateException("Cannot archive segment " + name, e);
    }
  }

  void remove(String name) {
    FileUtils.deleteQuietly(archiveOf(name));
  }

  private File archiveOf(String name) {
    return directory.resolve(name + ".tar.zst").toFile();
  }
}
