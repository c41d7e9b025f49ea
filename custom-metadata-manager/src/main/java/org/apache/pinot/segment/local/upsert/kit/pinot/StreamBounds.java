package org.apache.pinot.segment.local.upsert.kit.pinot;

import java.io.IOException;
import java.util.concurrent.TimeoutException;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.stream.OffsetCriteria;
import org.apache.pinot.spi.stream.StreamConsumerFactory;
import org.apache.pinot.spi.stream.StreamConsumerFactoryProvider;
import org.apache.pinot.spi.stream.StreamMetadataProvider;
import org.apache.pinot.spi.utils.IngestionConfigUtils;

/** Asks a table's stream how far back it goes, which the controller does not tell. */
final class StreamBounds {
  private static final long TIMEOUT_MS = 5000;

  private StreamBounds() {}

  static String oldestOffset(TableConfig config, int partition)
      throws IOException, TimeoutException {
    try (StreamMetadataProvider stream =
        StreamConsumerFactoryProvider.create(IngestionConfigUtils.getStreamConfigs(config).get(0))
            .createPartitionMetadataProvider(
                StreamConsumerFactory.getUniqueClientId("upsert-kit"), partition)) {
      return stream
          .fetchStreamPartitionOffset(OffsetCriteria.SMALLEST_OFFSET_CRITERIA, TIMEOUT_MS)
          .toString();
    }
  }
}
