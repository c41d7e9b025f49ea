package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.configuration2.PropertiesConfiguration;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.common.utils.TarCompressionUtils;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentLoader;
import org.apache.pinot.segment.local.segment.index.loader.IndexLoadingConfig;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.SegmentMetadata;
import org.apache.pinot.segment.spi.V1Constants;
import org.apache.pinot.segment.spi.index.metadata.SegmentMetadataImpl;
import org.apache.pinot.segment.spi.store.SegmentDirectoryPaths;
import org.apache.pinot.segment.spi.utils.SegmentMetadataUtils;

/** What is done to a built segment's files. */
public final class SegmentFiles {
  private SegmentFiles() {}

  /** The segments in a folder, packed or not, or the one that the path names. */
  public static List<Path> in(Path path) {
    if (!Files.exists(path)) {
      throw new Mistake("there is no file or folder " + path);
    } else if (!Files.isDirectory(path) || isSegment(path)) {
      return List.of(path);
    }
    try (Stream<Path> files = Files.list(path)) {
      return files
          .filter(
              file ->
                  !StringUtils.startsWithAny(file.toFile().getName(), ".", "_")
                      && !file.toString().endsWith(".jsonl"))
          .sorted()
          .flatMap(file -> in(file).stream())
          .toList();
    } catch (IOException e) {
      throw Mistake.unreadable(path, e);
    }
  }

  private static boolean isSegment(Path directory) {
    return SegmentDirectoryPaths.findMetadataFile(directory.toFile()) != null;
  }

  /** Copies or unpacks a segment into an empty directory, and gives its own directory in there. */
  public static Path copy(Path segment, Path into) {
    try {
      if (Files.isDirectory(segment)) {
        FileUtils.copyDirectory(segment.toFile(), into.resolve("segment").toFile());
      } else {
        TarCompressionUtils.untar(segment.toFile(), into.toFile());
      }
      try (Stream<Path> files = Files.list(into)) {
        return files
            .filter(Files::isDirectory)
            .filter(SegmentFiles::isSegment)
            .findFirst()
            .orElseThrow(() -> new Mistake(segment + " is no Pinot segment"));
      }
    } catch (IOException e) {
      throw new Mistake(segment + " cannot be read as a Pinot segment: " + Text.reason(e), e);
    }
  }

  public static SegmentMetadata metadataOf(Path segment) {
    return Failable.get(() -> new SegmentMetadataImpl(segment.toFile()));
  }

  /** As a server does in a reload, which the deep store's copy never sees. */
  public static void addMissingColumns(Path segment, TableDefinition table) {
    SegmentMetadata metadata = metadataOf(segment);
    if (metadata.getTotalDocs() > 0
        && !metadata.getSchema().getColumnNames().containsAll(table.columns())) {
      ImmutableSegment loaded =
          Failable.get(
              () ->
                  ImmutableSegmentLoader.load(
                      segment.toFile(),
                      new IndexLoadingConfig(table.config(), table.schema()),
                      true));
      loaded.offload();
      loaded.destroy();
    }
  }

  /** The time by which retention judges it, unless that is ahead of the clock; 0 if it has none. */
  static long endTimeOf(SegmentMetadata segment) {
    return segment.getTimeInterval() == null
        ? 0
        : Math.min(segment.getTimeInterval().getEndMillis(), System.currentTimeMillis());
  }

  /** So that retention does not drop it before a segment whose rows it hides. */
  static void keepUntil(Path segment, long endTimeMs) {
    SegmentMetadata metadata = metadataOf(segment);
    if (metadata.getTimeInterval() != null
        && metadata.getTimeInterval().getEndMillis() < endTimeMs) {
      set(
          segment,
          V1Constants.MetadataKeys.Segment.SEGMENT_END_TIME,
          metadata.getTimeUnit().convert(endTimeMs, TimeUnit.MILLISECONDS));
    }
  }

  private static void set(Path segment, String property, Object value) {
    Failable.run(
        () -> {
          PropertiesConfiguration properties =
              SegmentMetadataUtils.getPropertiesConfiguration(segment.toFile());
          properties.setProperty(property, value);
          SegmentMetadataUtils.savePropertiesConfiguration(properties, segment.toFile());
        });
  }

  /** Sets the creation time, by which an uploaded segment wins or loses ties. */
  public static void stamp(Path segment, long creationTimeMs) {
    try (RandomAccessFile file =
        new RandomAccessFile(SegmentDirectoryPaths.findCreationMetaFile(segment.toFile()), "rw")) {
      // It follows the CRC, which does not cover this file.
      file.seek(Long.BYTES);
      file.writeLong(creationTimeMs);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Gives the directory, which is renamed too. */
  public static Path rename(Path segment, String name) {
    set(segment, V1Constants.MetadataKeys.Segment.SEGMENT_NAME, name);
    return Failable.get(() -> Files.move(segment, segment.resolveSibling(name)));
  }

  /** The archive lies beside the directory. */
  public static Path pack(Path segment) {
    Path archive =
        segment.resolveSibling(segment.getFileName() + TarCompressionUtils.TAR_ZST_FILE_EXTENSION);
    Failable.run(
        () -> TarCompressionUtils.createCompressedTarFile(segment.toFile(), archive.toFile()));
    return archive;
  }
}
