package org.apache.pinot.segment.local.upsert.kit.visibility;

import com.google.common.primitives.Longs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.pinot.common.utils.RoaringBitmapUtils;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.kit.partition.AtomicFiles;
import org.apache.pinot.segment.local.upsert.kit.segment.SegmentRows;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.V1Constants;
import org.apache.pinot.segment.spi.store.SegmentDirectoryPaths;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** Pinot's files of valid and queryable doc ids, in one segment's directory. */
public final class SnapshotFiles {
  private static final String VALID = V1Constants.VALID_DOC_IDS_SNAPSHOT_FILE_NAME;
  private static final String QUERYABLE = V1Constants.QUERYABLE_DOC_IDS_SNAPSHOT_FILE_NAME;

  private final ImmutableSegmentImpl segment;

  public SnapshotFiles(IndexSegment segment) {
    this.segment = (ImmutableSegmentImpl) segment;
  }

  boolean exist() {
    return segment.hasSnapshotFile(VALID);
  }

  /** Null if there is no snapshot, or none that could be this segment's. */
  public @Nullable MutableRoaringBitmap readValidDocs() {
    MutableRoaringBitmap docs = segment.loadDocIdsFromSnapshot(VALID);
    return docs != null && SegmentRows.allDocs(segment).contains(docs) ? docs : null;
  }

  /** The caller holds Pinot's lock on the segment. */
  void write(MutableRoaringBitmap valid, @Nullable MutableRoaringBitmap queryable)
      throws IOException {
    File directory =
        SegmentDirectoryPaths.findSegmentDirectory(segment.getSegmentMetadata().getIndexDir());
    byte[] creation =
        Files.readAllBytes(directory.toPath().resolve(V1Constants.SEGMENT_CREATION_META));
    // After a refresh that failed, the directory holds the new rows and the server the old.
    if (!Long.toString(Longs.fromByteArray(creation))
        .equals(segment.getSegmentMetadata().getCrc())) {
      throw new IOException(directory + " holds another version of the segment; reset it");
    }
    if (queryable != null) {
      AtomicFiles.write(new File(directory, QUERYABLE), RoaringBitmapUtils.serialize(queryable));
    }
    AtomicFiles.write(new File(directory, VALID), RoaringBitmapUtils.serialize(valid));
  }

  public void delete() {
    segment.deleteSnapshotFile(VALID);
    segment.deleteSnapshotFile(QUERYABLE);
  }
}
