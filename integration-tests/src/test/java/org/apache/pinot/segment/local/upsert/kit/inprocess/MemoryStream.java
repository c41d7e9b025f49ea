package org.apache.pinot.segment.local.upsert.kit.inprocess;

import static org.mockito.Mockito.mock;

import com.google.common.base.Preconditions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.spi.data.readers.GenericRow;
import org.apache.pinot.spi.stream.BytesStreamMessage;
import org.apache.pinot.spi.stream.LongMsgOffset;
import org.apache.pinot.spi.stream.MessageBatch;
import org.apache.pinot.spi.stream.PartitionGroupConsumer;
import org.apache.pinot.spi.stream.PartitionGroupConsumptionStatus;
import org.apache.pinot.spi.stream.PartitionGroupMetadata;
import org.apache.pinot.spi.stream.StreamConsumerFactory;
import org.apache.pinot.spi.stream.StreamMessage;
import org.apache.pinot.spi.stream.StreamMessageDecoder;
import org.apache.pinot.spi.stream.StreamMessageMetadata;
import org.apache.pinot.spi.stream.StreamMetadataProvider;
import org.apache.pinot.spi.stream.StreamPartitionMsgOffset;
import org.apache.pinot.spi.utils.JsonUtils;
import org.mockito.Answers;

/** A stream of JSON events in a list, for Pinot's own consumer. */
public final class MemoryStream extends StreamConsumerFactory {
  static final List<Map<String, Object>> EVENTS = new CopyOnWriteArrayList<>();

  /** Kafka's consumer passes over a message without a value. */
  static final Map<String, Object> TOMBSTONE = new HashMap<>();

  /** An event with this field cannot be decoded. */
  static final String GARBAGE = "garbage";

  /** A thread of this name gets no event, so that its segment falls behind. */
  static volatile String starved = "";

  static final AtomicBoolean HAS_STARVED = new AtomicBoolean();

  static Map<String, String> config() {
    return Map.of(
        "streamType",
        "memory",
        "stream.memory.topic.name",
        "events",
        "stream.memory.consumer.factory.class.name",
        MemoryStream.class.getName(),
        "stream.memory.decoder.class.name",
        Decoder.class.getName());
  }

  @Override
  public StreamMetadataProvider createPartitionMetadataProvider(String client, int partition) {
    return createStreamMetadataProvider(client);
  }

  @Override
  public StreamMetadataProvider createStreamMetadataProvider(String client) {
    return mock(
        StreamMetadataProvider.class,
        call ->
            switch (call.getMethod().getName()) {
              case "computePartitionGroupMetadata" ->
                  List.of(new PartitionGroupMetadata(0, new LongMsgOffset(0)));
              case "fetchPartitionCount" -> 1;
              default -> Answers.RETURNS_DEFAULTS.answer(call);
            });
  }

  @Override
  public PartitionGroupConsumer createPartitionGroupConsumer(
      String client, PartitionGroupConsumptionStatus status) {
    return new PartitionGroupConsumer() {
      @Override
      public MessageBatch<byte[]> fetchMessages(StreamPartitionMsgOffset start, int timeoutMs) {
        int offset = (int) ((LongMsgOffset) start).getOffset();
        while (offset < EVENTS.size() && EVENTS.get(offset) == TOMBSTONE) {
          offset++;
        }
        if (Thread.currentThread().getName().equals(starved)) {
          HAS_STARVED.set(true);
          return new Batch(offset, 0);
        }
        return new Batch(offset, offset < EVENTS.size() ? 1 : 0);
      }

      @Override
      public void close() {}
    };
  }

  private record Batch(int offset, int count) implements MessageBatch<byte[]> {
    @Override
    public int getMessageCount() {
      return count;
    }

    @Override
    public StreamMessage<byte[]> getStreamMessage(int index) {
      return new BytesStreamMessage(
          Failable.get(() -> JsonUtils.objectToBytes(EVENTS.get(offset))),
          new StreamMessageMetadata.Builder()
              .setOffset(new LongMsgOffset(offset), getOffsetOfNextBatch())
              .build());
    }

    @Override
    public StreamPartitionMsgOffset getOffsetOfNextBatch() {
      return new LongMsgOffset(offset + count);
    }

    @Override
    public long getSizeInBytes() {
      return count;
    }
  }

  /** Pinot's decoder for JSON is a plugin that Maven does not have. */
  public static final class Decoder implements StreamMessageDecoder<byte[]> {
    @Override
    public void init(Map<String, String> properties, Set<String> fields, String topic) {}

    @Override
    public GenericRow decode(byte[] payload, GenericRow row) {
      row.putValues(
          Failable.get(() -> JsonUtils.jsonNodeToMap(JsonUtils.bytesToJsonNode(payload))));
      Preconditions.checkArgument(row.getValue(GARBAGE) == null, "It is garbage");
      return row;
    }

    @Override
    public GenericRow decode(byte[] payload, int offset, int length, GenericRow row) {
      return decode(Arrays.copyOfRange(payload, offset, offset + length), row);
    }
  }
}
