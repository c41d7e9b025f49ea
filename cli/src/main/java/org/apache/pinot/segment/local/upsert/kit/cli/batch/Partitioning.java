package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The arguments that say how the topic's producer chooses a key's partition. */
public final class Partitioning {
  @Option(
      names = "--partitioner",
      paramLabel = "NAME",
      description =
          "kafka (the Java client's), librdkafka, fnv1a, or one of Pinot's partition functions"
              + " (default: the table's own function, or kafka).")
  public @Nullable String partitioner;

  @Option(
      names = "--message-key",
      paramLabel = "FORM",
      description =
          "text (default), json (Debezium's), binary, or a template such as '{shop}:{id}'.")
  public @Nullable String messageKey;
}
