package org.apache.pinot.segment.local.upsert.kit.cli.batch;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.segment.local.upsert.kit.cli.io.JsonText;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.merge.EventRefusedException;
import org.apache.pinot.segment.local.upsert.kit.merge.RefusalCause;
import org.apache.pinot.segment.spi.partition.PartitionFunction;
import org.apache.pinot.segment.spi.partition.PartitionFunctionFactory;
import org.apache.pinot.spi.config.table.ColumnPartitionConfig;
import org.apache.pinot.spi.config.table.SegmentPartitionConfig;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.readers.PrimaryKey;
import org.apache.pinot.spi.utils.hash.MurmurHashFunctions;
import org.jspecify.annotations.Nullable;

/** Sends a row to the partition that the topic's producer would. Any threads may use it. */
public final class Routing {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{([^{}\":]+)(:json)?}");
  private static final String KAFKA = "kafka";
  private static final String LIBRDKAFKA = "librdkafka";
  private static final String FNV = "fnv1a";
  private static final String TEXT = "text";
  private static final String JSON = "json";
  private static final String BINARY = "binary";

  public final int partitions;
  public final RowForm form;
  private final String partitioner;
  private final String messageKey;
  private final List<Integer> columns;

  /** Those that it reads besides the primary key. */
  private final Set<Integer> others = new TreeSet<>();

  private final Function<@Nullable Object[], byte[]> key;
  private final ToIntFunction<byte[]> choice;

  public Routing(RowForm form, Partitioning given, int partitions) {
    this(form, given.partitioner, given.messageKey, partitions);
  }

  private Routing(
      RowForm form, @Nullable String partitioner, @Nullable String messageKey, int partitions) {
    if (partitions < 1 || partitions > Words.MOST_PARTITIONS) {
      throw new Mistake(
          "a table can have 1 to "
              + Text.count(Words.MOST_PARTITIONS)
              + " partitions here, not "
              + partitions);
    }
    this.form = form;
    this.partitions = partitions;
    SegmentPartitionConfig declared =
        form.table.config().getIndexingConfig().getSegmentPartitionConfig();
    Map<String, ColumnPartitionConfig> own =
        declared == null || declared.getColumnPartitionMap().size() != 1
            ? Map.of()
            : declared.getColumnPartitionMap();
    ColumnPartitionConfig function = Iterables.getFirst(own.values(), null);
    if (function != null && function.getNumPartitions() != partitions) {
      throw new Mistake(
          "the table's segmentPartitionConfig has "
              + Text.count(function.getNumPartitions(), "partition")
              + ", and its topic "
              + partitions);
    }
    this.partitioner =
        partitioner != null
            ? partitioner.strip()
            : function != null ? function.getFunctionName() : KAFKA;
    this.messageKey = Objects.requireNonNullElse(messageKey, TEXT);
    columns =
        function == null || this.messageKey.strip().equalsIgnoreCase(JSON)
            ? form.keyColumns
            : List.of(form.columnNamed(own.keySet().iterator().next()));
    choice =
        choice(
            function != null && function.getFunctionName().equalsIgnoreCase(this.partitioner)
                ? function.getFunctionConfig()
                : null);
    key = partitions == 1 && messageKey == null ? row -> ArrayUtils.EMPTY_BYTE_ARRAY : key();
    others.removeIf(column -> partitions == 1 || form.keyColumns.contains(column));
  }

  /** Whether all rows of a key go to one partition. */
  public boolean readsOnlyTheKey() {
    return others.isEmpty();
  }

  /** A column that it needs and the row lacks, as a delete may. */
  public Optional<String> missingIn(@Nullable Object[] row) {
    return others.isEmpty()
        ? Optional.empty()
        : others.stream()
            .filter(column -> row[column] == null)
            .findFirst()
            .map(column -> form.fields.get(column).getName());
  }

  /** The usual ways to choose, for finding the one that fits a table. */
  List<Routing> alternatives() {
    List<String> forms = columns.size() == 1 ? List.of(TEXT, JSON, BINARY) : List.of(JSON);
    return Stream.of(KAFKA, LIBRDKAFKA, FNV, "Murmur3", "Modulo", "HashCode", "ByteArray")
        .flatMap(name -> forms.stream().map(each -> new Routing(form, name, each, partitions)))
        .toList();
  }

  @SuppressWarnings("NullAway") // Pinot takes null for no options.
  private ToIntFunction<byte[]> choice(@Nullable Map<String, String> options) {
    return switch (partitioner.toLowerCase(Locale.ROOT)) {
      case KAFKA, "murmur2_random" ->
          bytes -> (MurmurHashFunctions.murmurHash2(bytes) & Integer.MAX_VALUE) % partitions;
      case LIBRDKAFKA, "crc32", "consistent", "consistent_random" ->
          bytes -> Integer.remainderUnsigned(Hashing.crc32().hashBytes(bytes).asInt(), partitions);
      case FNV, "fnv1a_random" -> bytes -> Math.abs(fnv1a(bytes) % partitions);
      default -> {
        try {
          PartitionFunction function =
              PartitionFunctionFactory.getPartitionFunction(partitioner, partitions, options);
          yield bytes -> function.getPartition(new String(bytes, StandardCharsets.UTF_8));
        } catch (IllegalArgumentException e) {
          throw new Mistake(
              "--partitioner takes kafka, librdkafka, fnv1a or one of Pinot's partition functions,"
                  + " not '"
                  + partitioner
                  + "'",
              e);
        }
      }
    };
  }

  private static int fnv1a(byte[] bytes) {
    int hash = 0x811c9dc5;
    for (byte each : bytes) {
      hash = (hash ^ Byte.toUnsignedInt(each)) * 0x01000193;
    }
    return hash;
  }

  private Function<@Nullable Object[], byte[]> key() {
    String kind = messageKey.strip().toLowerCase(Locale.ROOT);
    if (kind.equals(JSON)) {
      return row ->
          utf8(
              columns.stream()
                  .map(column -> json(form.fields.get(column).getName()) + ":" + json(row, column))
                  .collect(Collectors.joining(",", "{", "}")));
    } else if (!kind.equals(TEXT) && !kind.equals(BINARY)) {
      return template();
    } else if (columns.size() > 1) {
      throw new Mistake(
          "the key has several columns, so say how the producer joins them: --message-key json, or"
              + " a template such as '"
              + columns.stream()
                  .map(column -> "{" + form.fields.get(column).getName() + "}")
                  .collect(Collectors.joining(":"))
              + "'");
    }
    int column = columns.get(0);
    others.add(column);
    return kind.equals(TEXT)
        ? row -> utf8(text(row, column))
        : row -> binary(form.valueOrDefault(row, column));
  }

  private Function<@Nullable Object[], byte[]> template() {
    List<String> texts = Splitter.on(PLACEHOLDER).splitToList(messageKey);
    List<Function<@Nullable Object[], String>> values =
        PLACEHOLDER.matcher(messageKey).results().map(this::placeholder).toList();
    if (values.isEmpty()) {
      throw new Mistake(
          "--message-key takes text, json, binary, or a template that names a column in braces");
    }
    return row -> {
      StringBuilder text = new StringBuilder(texts.get(0));
      for (int i = 0; i < values.size(); i++) {
        text.append(values.get(i).apply(row)).append(texts.get(i + 1));
      }
      return utf8(text.toString());
    };
  }

  private Function<@Nullable Object[], String> placeholder(MatchResult match) {
    int column = form.columnNamed(match.group(1));
    if (column == RowForm.NONE) {
      throw new Mistake(
          "--message-key names '" + match.group(1) + "', which is no column of the table");
    }
    others.add(column);
    return match.group(2) == null ? row -> text(row, column) : row -> json(row, column);
  }

  private String text(@Nullable Object[] row, int column) {
    return form.fields
        .get(column)
        .getDataType()
        .getStoredType()
        .toString(form.valueOrDefault(row, column));
  }

  private String json(@Nullable Object[] row, int column) {
    Object value = row[column];
    return json(
        value != null && form.fields.get(column).getDataType() == DataType.BOOLEAN
            ? (Object) value.equals(1)
            : value);
  }

  private static String json(@Nullable Object value) {
    return Failable.get(() -> JsonText.MAPPER.writeValueAsString(value));
  }

  /** As Kafka's serializers write it. */
  private static byte[] binary(Object value) {
    return value instanceof byte[] bytes ? bytes : new PrimaryKey(new Object[] {value}).asBytes();
  }

  private static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  /** Throws a refusal if the function cannot take the row's value. */
  public int partitionOf(@Nullable Object[] row) {
    try {
      return partitions == 1 ? 0 : choice.applyAsInt(key.apply(row));
    } catch (NumberFormatException e) {
      throw new EventRefusedException(
          form.fields.get(columns.get(0)).getName(),
          RefusalCause.BAD_VALUE,
          "the partition function " + partitioner + " needs a whole number",
          e);
    }
  }

  @Override
  public String toString() {
    return "--partitioner " + partitioner + " --message-key " + messageKey;
  }
}
