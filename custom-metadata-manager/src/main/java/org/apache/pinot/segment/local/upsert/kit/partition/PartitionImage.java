package org.apache.pinot.segment.local.upsert.kit.partition;

import java.io.File;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentImpl;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageInput;
import org.apache.pinot.segment.local.upsert.kit.memory.ImageOutput;
import org.apache.pinot.segment.local.upsert.kit.memory.IndexMemoryError;
import org.apache.pinot.segment.local.upsert.kit.store.ImagedSegment;
import org.apache.pinot.segment.local.upsert.kit.store.KeyStore;
import org.apache.pinot.segment.local.upsert.kit.store.TrackedSegment;
import org.apache.pinot.segment.spi.ImmutableSegment;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentMetadata;
import org.apache.pinot.segment.spi.V1Constants;
import org.apache.pinot.segment.spi.store.SegmentDirectoryPaths;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One partition's image: it is read and deleted before the first segment comes, and written at a
 * stop.
 */
final class PartitionImage {
  private static final Logger LOGGER = LoggerFactory.getLogger(PartitionImage.class);

  /** Goes up with any change to what is written, or to what a slot's bytes mean. */
  private static final int FORMAT = 1;

  private final KeyStore store;
  private final PinotServer server;
  private final TablePolicy policy;
  private final File file;
  private final String fit;

  /** The image's segments that have not come yet, by name. */
  private final Map<String, ImagedSegment> expected = new ConcurrentHashMap<>();

  private final AtomicInteger restored = new AtomicInteger();
  private boolean hasLooked;

  PartitionImage(KeyStore store, PinotServer server, TablePolicy policy, IndexImages images) {
    this.store = store;
    this.server = server;
    this.policy = policy;
    file = images.fileOf(server.partition());
    fit =
        String.join(
            "; ",
            Integer.toString(FORMAT),
            ByteOrder.nativeOrder().toString(),
            file.getName(),
            images.fit);
  }

  /** Only the first call does anything. */
  synchronized void read() {
    if (!hasLooked) {
      hasLooked = true;
      if (file.exists()) {
        store.run(this::tryToRead);
      }
    }
  }

  private void tryToRead() {
    long start = System.nanoTime();
    try (FileChannel channel = FileChannel.open(file.toPath(), StandardOpenOption.DELETE_ON_CLOSE);
        ImageInput image = new ImageInput(channel)) {
      if (!image.readUTF().equals(fit)) {
        throw new IOException("it is of other settings, or of another version of the kit or Pinot");
      } else if (policy.forgottenBelow() < image.readDouble()) {
        throw new IOException("the watermark has gone back, so expired keys count again");
      }
      store.image.read(image).forEach(segment -> expected.put(segment.name, segment));
      LOGGER.info(
          "Read the index image {} of {} segments in {} ms",
          file,
          expected.size(),
          millisSince(start));
    } catch (IOException | RuntimeException | IndexMemoryError | VirtualMachineError e) {
      LOGGER.warn(
          "The index is rebuilt from the segments, without the image {}: {}", file, e.toString());
    }
  }

  /** What the image has of a segment that has come, if that still fits. */
  @Nullable ImagedSegment claim(ImmutableSegment segment) {
    ImagedSegment imaged = expected.remove(segment.getSegmentName());
    if (imaged == null) {
      return null;
    }
    boolean fits = false;
    try {
      fits =
          segment instanceof ImmutableSegmentImpl
              && imaged.stamp.equals(
                  stampOf(
                      segment,
                      policy.loader().creationTimeOf(segment),
                      policy.loader().stateColumnOf(segment)));
    } finally {
      if (!fits) {
        abandon(imaged);
      }
    }
    restored.addAndGet(fits ? 1 : 0);
    LOGGER.info(
        "Segment {} is loaded {}",
        imaged.name,
        fits ? "by the index image" : "from its rows, since it has changed");
    return fits ? imaged : null;
  }

  void abandon(ImagedSegment imaged) {
    store.run(() -> store.image.abandon(imaged));
  }

  /** Lets go of the segments that were deleted or moved while the server was down. */
  void forgetDropped() {
    if (expected.isEmpty()) {
      return;
    }
    Map<String, Boolean> listed;
    try {
      listed = server.finishedSegments();
    } catch (RuntimeException e) {
      LOGGER.warn("Cannot tell which segments the partition should have", e);
      return;
    }
    forget(name -> !listed.getOrDefault(name, false));
  }

  /** Lets go of the segments that Pinot has loaded without a word to the manager. */
  void forgetPassedOver() {
    forget(server::isPassedOver);
  }

  private void forget(Predicate<String> willNotCome) {
    expected.forEach(
        (name, imaged) -> {
          if (willNotCome.test(name) && expected.remove(name, imaged)) {
            abandon(imaged);
          }
        });
  }

  int restoredSegments() {
    return restored.get();
  }

  /** After a stop. Whatever goes wrong, the stop goes on. */
  void write(StopAllowance allowance) {
    if (store.segments(TrackedSegment::isSealed).isEmpty() || !policy.isFitForImage()) {
      return;
    }
    long start = System.nanoTime();
    try {
      FileUtils.forceMkdirParent(file);
      store.callEvenIfStopped(() -> Failable.get(() -> writeFile(allowance)));
      LOGGER.info("Wrote the index image {} in {} ms", file, millisSince(start));
    } catch (IOException | RuntimeException | Error e) {
      FileUtils.deleteQuietly(file);
      LOGGER.warn(
          "The next start rebuilds the index, without an image in {}: {}", file, e.toString());
    }
  }

  private boolean writeFile(StopAllowance allowance) throws IOException {
    try (FileChannel channel =
            FileChannel.open(
                file.toPath(), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        ImageOutput image = new ImageOutput(channel, allowance.deadlineNanos)) {
      image.writeUTF(fit);
      image.writeDouble(policy.forgottenBelow());
      store.image.write(
          image,
          each -> stampOf(each.segment(), each.creationTime, each.pages.stateColumn()),
          policy::forEachHeldBack);
      if (!allowance.tryTake(image.regionBytes())) {
        throw new IOException("the images would take more than half of the free disk");
      }
      image.finish();
      return true;
    }
  }

  /** A snapshot that has changed shows that another manager has had the table meanwhile. */
  private static String stampOf(
      IndexSegment segment, long creationTime, Optional<String> stateColumn) {
    SegmentMetadata metadata = segment.getSegmentMetadata();
    File files =
        SegmentDirectoryPaths.segmentDirectoryFor(metadata.getIndexDir(), metadata.getVersion());
    long snapshot = new File(files, V1Constants.VALID_DOC_IDS_SNAPSHOT_FILE_NAME).lastModified();
    return List.of(
            metadata.getCrc(),
            metadata.getTotalDocs(),
            creationTime,
            snapshot,
            stateColumn.orElse(""))
        .toString();
  }

  private static long millisSince(long nanos) {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - nanos);
  }
}
