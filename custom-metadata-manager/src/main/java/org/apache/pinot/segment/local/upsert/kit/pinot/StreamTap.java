package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.lang.reflect.Field;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.pinot.common.restlet.resources.SegmentErrorInfo;
import org.apache.pinot.core.data.manager.realtime.RealtimeSegmentDataManager;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.upsert.kit.upsert.MessageSource;
import org.apache.pinot.segment.local.upsert.kit.upsert.UpsertEvents;
import org.apache.pinot.spi.stream.StreamDataDecoder;
import org.apache.pinot.spi.stream.StreamDataDecoderResult;
import org.apache.pinot.spi.stream.StreamMessage;
import org.jspecify.annotations.Nullable;

/**
 * Stands between Pinot's consumer and its decoder, since nothing else tells a manager a message's
 * offset, or that a message was dropped. A rise in the consumer's count of errors belongs to the
 * message that was decoded last.
 */
final class StreamTap implements StreamDataDecoder, MessageSource {
  private static final String DECODER = "_streamDataDecoder";
  private static final String ERRORS = "_numRowsErrored";

  private final StreamDataDecoder decoder;
  private final IntSupplier errors;
  private final Supplier<@Nullable SegmentErrorInfo> lastError;
  private final UpsertEvents events;

  private @Nullable StreamMessage<?> inHand;
  private int errorsExplained;

  private StreamTap(
      StreamDataDecoder decoder,
      IntSupplier errors,
      Supplier<@Nullable SegmentErrorInfo> lastError,
      UpsertEvents events) {
    this.decoder = decoder;
    this.errors = errors;
    this.lastError = lastError;
    this.events = events;
  }

  static void attach(
      TableDataManager server, RealtimeSegmentDataManager consumer, UpsertEvents events)
      throws IllegalAccessException {
    Field decoder = FieldUtils.getField(RealtimeSegmentDataManager.class, DECODER, true);
    Field errors = FieldUtils.getField(RealtimeSegmentDataManager.class, ERRORS, true);
    StreamTap tap =
        new StreamTap(
            (StreamDataDecoder) decoder.get(consumer),
            () -> Failable.getAsInt(() -> errors.getInt(consumer)),
            () -> server.getSegmentErrors().get(consumer.getSegmentName()),
            events);
    decoder.set(consumer, tap);
    events.listenTo(tap);
  }

  @Override
  @SuppressWarnings("rawtypes") // As Pinot declares it.
  public StreamDataDecoderResult decode(StreamMessage message) {
    turnTo(message);
    StreamDataDecoderResult result = decoder.decode(message);
    if (result.getException() != null) {
      noteRefusal();
      report(message, ExceptionUtils.getRootCauseMessage(result.getException()));
    }
    return result;
  }

  private synchronized void turnTo(StreamMessage<?> message) {
    reportDropped();
    inHand = message;
    // The count starts again when the consumer catches up.
    errorsExplained = errors.getAsInt();
  }

  @Override
  public synchronized String offsetInHand() {
    return inHand == null ? "" : offsetOf(inHand);
  }

  @Override
  public synchronized void noteRefusal() {
    errorsExplained++;
  }

  @Override
  public synchronized void reportDropped() {
    StreamMessage<?> message = inHand;
    if (message != null && errors.getAsInt() > errorsExplained) {
      // Its further rows add no line.
      errorsExplained = Integer.MAX_VALUE / 2;
      report(message, reasonAt(offsetOf(message)));
    }
  }

  private void report(StreamMessage<?> message, String reason) {
    Object value = message.getValue();
    events.dropped(
        offsetOf(message),
        reason,
        value instanceof byte[]
            ? ArrayUtils.subarray((byte[]) value, 0, message.getLength())
            : null);
  }

  /** Pinot keeps the last failure of each segment, as the text of its stack trace. */
  private String reasonAt(String offset) {
    SegmentErrorInfo error = lastError.get();
    if (error == null || !error.getErrorMessage().contains("offset: " + offset + " ")) {
      return "The server's log has the reason";
    }
    return error
        .getStackTrace()
        .lines()
        .filter(line -> !line.startsWith("\t"))
        .collect(Collectors.joining(" "));
  }

  private static String offsetOf(StreamMessage<?> message) {
    return String.valueOf(message.getMetadata().getOffset());
  }
}
