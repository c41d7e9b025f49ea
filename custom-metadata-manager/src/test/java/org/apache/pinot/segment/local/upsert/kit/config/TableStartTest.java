package org.apache.pinot.segment.local.upsert.kit.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.io.File;
import java.util.List;
import java.util.Map;
import org.apache.helix.HelixManager;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.segment.index.loader.IndexLoadingConfig;
import org.apache.pinot.segment.local.upsert.kit.OffHeapTableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.kit.release.Feature;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mockito.Answers;

/** Pinot's debug API shows only what getOrCreatePartitionManager throws, so init must not throw. */
class TableStartTest {
  @TempDir File directory;

  private final UpsertConfig upsert = new UpsertConfig(UpsertConfig.Mode.PARTIAL);

  private static Schema schema() {
    return new Schema.SchemaBuilder()
        .setSchemaName("t")
        .addSingleValueDimension("id", DataType.LONG)
        .addSingleValueDimension("blob", DataType.BYTES)
        .addDateTime("ts", DataType.LONG, "1:MILLISECONDS:EPOCH", "1:MILLISECONDS")
        .setPrimaryKeyColumns(List.of("id"))
        .build();
  }

  private TableConfig table() {
    return new TableConfigBuilder(TableType.REALTIME)
        .setTableName("t")
        .setTimeColumnName("ts")
        .setNullHandlingEnabled(true)
        .setUpsertConfig(upsert)
        .build();
  }

  private OffHeapTableUpsertMetadataManager start() {
    TableDataManager server = mock(TableDataManager.class);
    when(server.getTableDataDir()).thenReturn(directory);
    when(server.getTableName()).thenReturn("t_REALTIME");
    when(server.getHelixManager())
        .thenAnswer(call -> mock(HelixManager.class, Answers.RETURNS_MOCKS));
    when(server.fetchIndexLoadingConfig()).thenReturn(new IndexLoadingConfig(table(), schema()));
    OffHeapTableUpsertMetadataManager manager = new OffHeapTableUpsertMetadataManager();
    manager.init(new PinotConfiguration(), table(), schema(), server, null);
    return manager;
  }

  @Test
  void allMistakesAreReportedTogether() {
    upsert.setEnableCommitTimeCompaction(true);
    upsert.setMetadataManagerConfigs(
        Map.of(
            "index.maxMemroy",
            "1GB",
            "index.maxMemory",
            "lots",
            "index.spillDir",
            "here",
            "merge.blob",
            "overwrit"));
    OffHeapTableUpsertMetadataManager manager = start();
    assertThatThrownBy(() -> manager.getOrCreatePartitionManager(0))
        .hasMessageContainingAll(
            "The nearest is 'index.maxMemory'",
            "'lots' is not a size",
            "'here' is not an absolute path",
            "overwrit")
        .matches(
            e ->
                e.getMessage().contains("dictionary-encoded")
                    != Feature.COMPACTS_BYTES_WITH_DICTIONARY.isPresent());
  }

  @ParameterizedTest
  @CsvSource({
    "8GB,8589934592",
    "' 8 gb ',8589934592",
    "8GiB,8589934592",
    "1.5G,1610612736",
    "64kb,65536",
    "1048576,1048576",
    "0,0"
  })
  void sizesAreReadAsPeopleWriteThem(String size, long bytes) {
    upsert.setMetadataManagerConfigs(Map.of(" Index.MaxMemory", size));
    TableSettings settings =
        TableSettings.of(
            table(), schema(), new PinotConfiguration(Map.of("kit.readers.maxMemory", size)));
    assertThat(settings.keys().maxIndexBytes()).isEqualTo(bytes);
    assertThat(settings.keys().readLimits.readerBytes).isEqualTo(bytes);
  }
}
