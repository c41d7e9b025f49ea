package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.base.Preconditions;
import it.unimi.dsi.fastutil.io.FastBufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.segment.spi.SegmentMetadata;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Copies of a table's segments, and a spill with all rows of the wanted keys. It follows the table,
 * so that a pause need only wait for what was committed since the last look.
 */
public final class StoredRows implements AutoCloseable {
  private static final int HASHES_AT_ONCE = 1 << 16;

  /** One segment on this machine. */
  public static final class Copy {
    public final SegmentRef segment;
    public final Path files;
    public final int docs;

    /** What {@link Selection#inspect} gave. */
    public final RoaringBitmap picked;

    final long endTimeMs;
    private final Path hashes;
    private final RoaringBitmap spilled = new RoaringBitmap();

    private Copy(
        SegmentRef segment,
        Path files,
        SegmentMetadata metadata,
        RoaringBitmap picked,
        Path hashes) {
      this.segment = segment;
      this.files = files;
      docs = metadata.getTotalDocs();
      endTimeMs = SegmentFiles.endTimeOf(metadata);
      this.picked = picked;
      this.hashes = hashes;
    }
  }

  private final RowForm form;
  private final Workshop workshop;
  private final SegmentSource source;
  private final Selection selection;
  private final List<Copy> copies = new ArrayList<>();
  private Spill spill;

  public StoredRows(RowForm form, Workshop workshop, SegmentSource source, Selection selection) {
    this.form = form;
    this.workshop = workshop;
    this.source = source;
    this.selection = selection;
    spill = new Spill(workshop);
  }

  public void update(List<SegmentRef> segments) {
    Set<SegmentRef> missing = new LinkedHashSet<>(segments);
    List<Copy> gone = copies.stream().filter(copy -> !missing.remove(copy.segment)).toList();
    if (!gone.isEmpty()) {
      gone.forEach(copy -> FileUtils.deleteQuietly(copy.hashes.toFile().getParentFile()));
      copies.removeAll(Set.copyOf(gone));
      copies.forEach(copy -> copy.spilled.clear());
      spill.close();
      spill = new Spill(workshop);
    }
    copies.addAll(workshop.map("Reading segments", List.copyOf(missing), this::fetch));
    workshop.map(
        "Finding stored rows",
        IntStream.range(0, copies.size()).boxed().toList(),
        this::spillWanted);
    spill.flush();
  }

  private Copy fetch(SegmentRef segment) {
    Path home = workshop.newDirectory();
    Path files = source.fetch(segment, home);
    RoaringBitmap picked = selection.inspect(segment, files);
    Path hashes = home.resolve("hashes");
    WordFilter wanted = selection.wanted();
    try (SegmentReader reader = new SegmentReader(files, form, selection::storedName);
        DataOutputStream out =
            new DataOutputStream(new FastBufferedOutputStream(Files.newOutputStream(hashes)))) {
      for (int docId = 0; wanted != null && docId < reader.docs(); docId++) {
        long hash = Words.hashOf(form.keyOf(reader.part(docId, form.keyColumns)));
        out.writeLong(hash);
        if (picked.contains(docId)) {
          wanted.add(hash);
        }
      }
      return new Copy(segment, files, reader.segment.getSegmentMetadata(), picked, hashes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private int spillWanted(int number) {
    Copy copy = copies.get(number);
    RoaringBitmap docs = RoaringBitmap.andNot(wantedIn(copy), copy.spilled);
    if (!docs.isEmpty()) {
      try (SegmentReader reader = new SegmentReader(copy.files, form, selection::storedName)) {
        for (int docId : docs) {
          @Nullable Object[] row = reader.row(docId);
          byte[] key = form.keyOf(row);
          long word = Words.of(selection.partitionOf(copy.segment, row), Words.hashOf(key));
          spill.add(new Entry(word, number, docId, 0, key, form.encode(row)));
        }
      }
      copy.spilled.or(docs);
    }
    return docs.getCardinality();
  }

  private RoaringBitmap wantedIn(Copy copy) {
    WordFilter wanted = selection.wanted();
    if (wanted == null) {
      return RoaringBitmap.bitmapOfRange(0, copy.docs);
    }
    RoaringBitmap docs = new RoaringBitmap();
    try (InputStream in = Files.newInputStream(copy.hashes)) {
      for (int docId = 0; docId < copy.docs; ) {
        LongBuffer hashes =
            ByteBuffer.wrap(in.readNBytes(HASHES_AT_ONCE * Long.BYTES)).asLongBuffer();
        Preconditions.checkState(hashes.hasRemaining(), "A scratch file was cut off");
        for (; hashes.hasRemaining(); docId++) {
          if (wanted.mayContain(hashes.get())) {
            docs.add(docId);
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return docs;
  }

  Spill spill() {
    return spill;
  }

  /** An entry's source is a place in this list. */
  public List<Copy> copies() {
    return copies;
  }

  @Override
  public void close() {
    spill.close();
  }
}
