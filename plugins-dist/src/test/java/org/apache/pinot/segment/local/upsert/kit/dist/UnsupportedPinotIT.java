package org.apache.pinot.segment.local.upsert.kit.dist;

import static org.apache.commons.lang3.reflect.MethodUtils.invokeStaticMethod;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import java.io.File;
import java.lang.reflect.Method;
import java.net.URLClassLoader;
import java.util.Arrays;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.segment.local.data.manager.TableDataManager;
import org.apache.pinot.segment.local.upsert.TableUpsertMetadataManager;
import org.apache.pinot.segment.local.upsert.TableUpsertMetadataManagerFactory;
import org.apache.pinot.segment.local.upsert.kit.OffHeapTableUpsertMetadataManager;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.utils.JsonUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The kit's classes on the real ones of Pinot 1.4.0, started by Pinot's own factory. */
class UnsupportedPinotIT {
  private static final String TABLE =
      """
      {"tableName": "t_REALTIME", "tableType": "REALTIME", "tenants": {}, "metadata": {},
       "segmentsConfig": {"timeColumnName": "ts"}, "tableIndexConfig": {},
       "upsertConfig": {"mode": "FULL", "metadataManagerClass": "%s"}}
      """;
  private static final String SCHEMA =
      """
      {"schemaName": "t", "primaryKeyColumns": ["id"],
       "dimensionFieldSpecs": [{"name": "id", "dataType": "LONG"}, {"name": "ts", "dataType": "LONG"}]}
      """;

  @Test
  void theTableFailsWithTheReleasesThatAreSupported(@TempDir File directory) throws Exception {
    File[] libraries =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(
                jar -> !jar.replace(File.separatorChar, '/').contains("/org/apache/pinot/pinot-"))
            .map(File::new)
            .toArray(File[]::new);
    try (URLClassLoader old =
        new URLClassLoader(
            FileUtils.toURLs(ArrayUtils.addAll(ClassFiles.jarsOf("1.4"), libraries)),
            ClassLoader.getPlatformClassLoader())) {
      Class<?> json = old.loadClass(JsonUtils.class.getName());
      Object server =
          Reflection.newProxy(
              old.loadClass(TableDataManager.class.getName()),
              (self, method, arguments) -> method.getReturnType() == File.class ? directory : null);
      Object manager =
          invokeStaticMethod(
              old.loadClass(TableUpsertMetadataManagerFactory.class.getName()),
              "create",
              old.loadClass(PinotConfiguration.class.getName()).getConstructor().newInstance(),
              invokeStaticMethod(
                  json,
                  "stringToObject",
                  TABLE.formatted(OffHeapTableUpsertMetadataManager.class.getName()),
                  old.loadClass(TableConfig.class.getName())),
              invokeStaticMethod(
                  json, "stringToObject", SCHEMA, old.loadClass(Schema.class.getName())),
              server,
              null);
      Method firstPartition =
          old.loadClass(TableUpsertMetadataManager.class.getName())
              .getMethod("getOrCreatePartitionManager", int.class);
      assertThatThrownBy(() -> firstPartition.invoke(manager, 0))
          .cause()
          .hasMessageContaining("supports Pinot 1.5.x and 1.6.x, and this is Pinot 1.4.0");
    }
  }
}
