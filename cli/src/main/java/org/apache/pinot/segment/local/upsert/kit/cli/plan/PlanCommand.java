package org.apache.pinot.segment.local.upsert.kit.cli.plan;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.math.LongMath;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.segment.local.upsert.kit.cli.check.ConfigChecks;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.ControllerOption;
import org.apache.pinot.segment.local.upsert.kit.cli.cluster.RunningTable;
import org.apache.pinot.segment.local.upsert.kit.cli.input.EventReader;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Count;
import org.apache.pinot.segment.local.upsert.kit.cli.io.ExitCode;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Mistake;
import org.apache.pinot.segment.local.upsert.kit.cli.io.RowPrinter;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Terminal;
import org.apache.pinot.segment.local.upsert.kit.cli.io.Text;
import org.apache.pinot.segment.local.upsert.kit.cli.table.ReleaseOption;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableDefinition;
import org.apache.pinot.segment.local.upsert.kit.cli.table.TableFiles;
import org.apache.pinot.segment.local.upsert.kit.config.IndexLayout;
import org.apache.pinot.segment.local.upsert.kit.embedded.EventPreview;
import org.apache.pinot.segment.local.upsert.kit.merge.StateLayout;
import org.apache.pinot.spi.config.table.HashFunction;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.stream.StreamConfig;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "plan",
    description = "Estimates the memory that a server needs for a table's keys.",
    footer = {
      "  upsert-kit plan examples/orders --keys 2B --partitions 64 --servers 8",
      "  upsert-kit plan examples/orders --keys 500M --key-bytes uuid --replicas 2 \\",
      "      --partitions 32 --servers 4"
    })
public final class PlanCommand implements Callable<Integer> {
  private static final int SAMPLED_EVENTS = 10_000;
  private static final int DICTIONARY_ID_BYTES = 3;
  private static final long WORTH_SAVING = 1L << 30;

  private final Terminal terminal;

  @Mixin private final TableFiles files = new TableFiles();
  @Mixin private final ControllerOption controller;
  @Mixin private final ReleaseOption release = new ReleaseOption();

  @Option(
      names = "--keys",
      required = true,
      paramLabel = "N",
      converter = Count.class,
      description = "Primary keys in the whole table, such as 250M or 2B.")
  private long keys;

  @Option(
      names = "--partitions",
      paramLabel = "N",
      converter = Count.class,
      description = "Partitions of the stream (default: 1).")
  private long partitions = 1;

  @Option(
      names = "--servers",
      paramLabel = "N",
      converter = Count.class,
      description = "Servers that share the table, all replicas together (default: one a replica).")
  private long servers;

  @Option(
      names = "--replicas",
      paramLabel = "N",
      converter = Count.class,
      description = "Copies of each partition (default: the table's replication).")
  private long replicas;

  @Option(
      names = "--key-bytes",
      paramLabel = "N|uuid",
      description =
          "The average length of a key's text, or uuid for lower-case UUIDs (default: as in"
              + " events.jsonl).")
  private @Nullable String keyBytes;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table (default), or csv or json with sizes in bytes.")
  private RowPrinter.Format format = RowPrinter.Format.TABLE;

  public PlanCommand(Terminal terminal) {
    this.terminal = terminal;
    controller = new ControllerOption(terminal);
  }

  @Override
  public Integer call() {
    TableDefinition table = controller.read(files, release.get()).get(0);
    ConfigChecks.requireRunnable(table, terminal);
    long hosted = partitionsOnBusiestServer(table);
    long keysPerPartition = LongMath.divide(keys, partitions, RoundingMode.CEILING);
    terminal.note(
        "The busiest server holds "
            + Text.count(hosted, "partition")
            + " of "
            + Text.count(keysPerPartition, "key")
            + ".");
    IndexLayout layout = table.keySettings().layout;
    KeyShape shape = keyShape(table, layout);
    terminal.note("Slot layout: " + layout.describe());

    long stock = hosted * new StockHeap(table, shape, true).bytes(keysPerPartition);
    if (stock > StockHeap.COMPRESSED_REFERENCES_LIMIT) {
      stock = hosted * new StockHeap(table, shape, false).bytes(keysPerPartition);
      terminal.note("Stock's heap passes 32 GiB, where Java's references double in size.");
    }
    boolean packed =
        shape.isUuid()
            && (shape.columns().size() == 1 || table.hashFunction() == HashFunction.UUID);
    int wholeKey = packed ? -1 : shape.serializedBytes();
    long kit = hosted * layout.estimateBytes(keysPerPartition, wholeKey);
    long consuming = Math.min(keysPerPartition, consumingRows(table));
    long compact = hosted * layout.estimateCompactBytes(keysPerPartition, consuming, wholeKey);
    boolean canBeCompact = table.isDedup() || table.metadataTtl() <= 0;

    terminal.note("");
    try (RowPrinter printer =
        format.printer(terminal, List.of("manager", "heap", "native", "bytes_per_key"))) {
      printer.print(row("stock", stock, 0, hosted * keysPerPartition));
      printer.print(row("kit", 0, kit, hosted * keysPerPartition));
      if (canBeCompact) {
        printer.print(row("kit, compact", 0, compact, hosted * keysPerPartition));
      }
    }
    terminal.note("");
    terminal.note(
        canBeCompact
            ? advice(
                kit - compact,
                hosted * keysPerPartition * (shape.serializedBytes() + DICTIONARY_ID_BYTES))
            : "Keep index.layout exact: compact cannot go with metadataTTL.");
    terminal.note(
        "This is the key index alone. Segments and queries need the same under both"
            + " (docs/sizing.md).");
    if (table.isPartial()) {
      terminal.note(
          "Merges keep readers open, with up to "
              + Text.bytes(table.keySettings().readLimits.readerBytes)
              + " of direct memory for all tables of a server, and up to "
              + Text.bytes(table.keySettings().readLimits.cacheBytes)
              + " of values from compressed columns.");
    }
    table.state().ifPresent(state -> noteState(state, hosted * keysPerPartition));
    return ExitCode.OK;
  }

  private static String advice(long saved, long keyColumns) {
    return saved < WORTH_SAVING
        ? "Keep index.layout exact, whose updates are faster: compact would save less than "
            + Text.bytes(WORTH_SAVING)
            + "."
        : "Choose index.layout compact if memory is short. It saves "
            + Text.bytes(saved)
            + ", but updates read the key columns, about "
            + Text.bytes(keyColumns)
            + ", and wait for the disk where the page cache lacks them.";
  }

  /** A threshold in bytes or time says nothing of rows, so Pinot's default stands in. */
  private static long consumingRows(TableDefinition table) {
    return table.config().getTableType() == TableType.OFFLINE
        ? 0
        : Stream.of(
                "realtime.segment.flush.threshold.rows",
                "realtime.segment.flush.threshold.segment.rows")
            .map(name -> table.json().findPath(name).asLong())
            .filter(rows -> rows > 0)
            .findFirst()
            .orElse((long) StreamConfig.DEFAULT_FLUSH_THRESHOLD_ROWS);
  }

  private void noteState(StateLayout state, long keysOnServer) {
    long least = state.estimateBytes(1);
    long most = state.estimateBytes(Integer.MAX_VALUE);
    terminal.note(
        "The state column takes about "
            + Text.bytes(least)
            + " in a new key's row and "
            + Text.bytes(most)
            + " in a busy key's: "
            + Text.bytes(least * keysOnServer)
            + " to "
            + Text.bytes(most * keysOnServer)
            + " of segments on this server, and as much for each row that a later one has"
            + " replaced.");
  }

  private List<?> row(String manager, long heap, long offHeap, long keysOnServer) {
    long perKey = Math.round((double) (heap + offHeap) / keysOnServer);
    return format == RowPrinter.Format.TABLE
        ? List.of(manager, Text.bytes(heap), Text.bytes(offHeap), perKey)
        : List.of(manager, heap, offHeap, perKey);
  }

  private long partitionsOnBusiestServer(TableDefinition table) {
    long copies = replicas > 0 ? replicas : replication(table);
    if (servers > 0 && servers < copies) {
      throw new Mistake(
          copies + " replicas need at least as many servers; raise --servers or lower --replicas");
    }
    // Strict replica groups: each copy of the table has servers of its own.
    return LongMath.divide(partitions, Math.max(1, servers / copies), RoundingMode.CEILING);
  }

  private static int replication(TableDefinition table) {
    try {
      return Math.max(1, table.config().getReplication());
    } catch (NumberFormatException e) {
      throw new Mistake("the table config gives no replication; use --replicas", e);
    }
  }

  private KeyShape keyShape(TableDefinition table, IndexLayout layout) {
    KeyShape shape = new KeyShape(table);
    if (shape.isKnown() || !layout.keysVaryInLength()) {
      return shape;
    }
    String given = keyBytes == null ? null : keyBytes.strip();
    if (given == null) {
      sample(table, shape);
    } else if (given.equalsIgnoreCase("uuid")) {
      shape.assumeUuids();
    } else if (given.matches("[1-9]\\d{0,4}")) {
      shape.assume(Integer.parseInt(given));
    } else {
      throw new Mistake(
          "--key-bytes takes a length from 1 to 99999 or the word uuid, not '" + given + "'");
    }
    terminal.note(
        (shape.isUuid()
                ? "Keys are UUIDs"
                : "Keys average " + Text.count(shape.serializedBytes(), "byte"))
            + (given == null
                ? ", going by "
                    + Text.count(shape.observed(), controller.isGiven() ? "row" : "event")
                    + "; --key-bytes overrides that."
                : "."));
    return shape;
  }

  private void sample(TableDefinition table, KeyShape shape) {
    if (controller.isGiven()) {
      RunningTable running =
          new RunningTable(controller.connect(), table.config().getTableName(), release.get());
      List<String> key = table.keyColumns();
      for (JsonNode row :
          running.select(
              false,
              key.stream().map(RunningTable::quoted).collect(Collectors.joining(", ")),
              "LIMIT " + SAMPLED_EVENTS)) {
        shape.observe(
            IntStream.range(0, key.size())
                .boxed()
                .collect(Collectors.toMap(key::get, i -> row.path(i).asText())));
      }
      if (shape.observed() == 0) {
        throw new Mistake(
            "the table has no row to show its keys' length; give --key-bytes N or --key-bytes"
                + " uuid");
      }
    } else {
      sampleEvents(table, shape);
    }
  }

  private void sampleEvents(TableDefinition table, KeyShape shape) {
    Path events = files.file("events.jsonl");
    if (Files.exists(events)) {
      EventPreview preview = new EventPreview(table.config(), table.schema());
      EventReader.read(
          events,
          event -> {
            try {
              if (event.unreadable() == null && !event.isTombstone()) {
                preview.rowsOf(event.fields()).forEach(shape::observe);
              }
            } catch (RuntimeException refused) {
              terminal.note("line " + event.line() + ": " + Text.reason(refused));
            }
            return shape.observed() < SAMPLED_EVENTS;
          });
    }
    if (shape.observed() == 0) {
      throw new Mistake(
          "memory depends on the keys' length; give --key-bytes N or --key-bytes uuid, or put some"
              + " events in "
              + events);
    }
  }
}
