package org.apache.pinot.segment.local.upsert.kit.cli.restore;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.common.utils.TarCompressionUtils;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentFiles;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentRef;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.SegmentSource;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.StoredRows;
import org.apache.pinot.segment.local.upsert.kit.cli.batch.Workshop;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.partition.AtomicFiles;

/** A folder with a table's segments and offsets from before a restore. It is stored data. */
final class SavedState implements SegmentSource {
  private static final String LIST = "_restore.json";
  private static final int VERSION = 1;

  /** It is written last. */
  record Contents(
      int version, String table, List<SegmentRef> segments, Map<Integer, String> offsets) {}

  private final Path folder;

  SavedState(Path folder) {
    this.folder = folder;
  }

  boolean isWhole() {
    return Files.exists(folder.resolve(LIST));
  }

  void save(
      String table, List<StoredRows.Copy> copies, Map<Integer, String> offsets, Workshop workshop) {
    try {
      Files.createDirectories(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      workshop.map(
          "Saving segments",
          copies,
          copy -> {
            Path archive = SegmentFiles.pack(copy.files);
            return Failable.get(
                () ->
                    Files.move(
                        archive, archiveOf(copy.segment), StandardCopyOption.REPLACE_EXISTING));
          });
      AtomicFiles.write(
          folder.resolve(LIST).toFile(),
          JsonText.MAPPER.writeValueAsBytes(
              new Contents(
                  VERSION, table, copies.stream().map(copy -> copy.segment).toList(), offsets)));
    } catch (IOException | UncheckedIOException e) {
      throw new Mistake("cannot save the table in " + folder + ": " + Text.reason(e), e);
    }
  }

  private Path archiveOf(SegmentRef segment) {
    return folder.resolve(segment.name() + TarCompressionUtils.TAR_ZST_FILE_EXTENSION);
  }

  Contents read(String table) {
    ObjectNode json = JsonText.readObject(folder.resolve(LIST));
    if (json.path("version").asInt() != VERSION || !json.path("table").asText().equals(table)) {
      throw new Mistake(folder + " is not what a restore of " + table + " by this kit has saved");
    }
    return JsonText.MAPPER.convertValue(json, Contents.class);
  }

  @Override
  public Path fetch(SegmentRef segment, Path into) {
    return SegmentFiles.copy(archiveOf(segment), into);
  }

  @Override
  public String toString() {
    return folder.toString();
  }
}
