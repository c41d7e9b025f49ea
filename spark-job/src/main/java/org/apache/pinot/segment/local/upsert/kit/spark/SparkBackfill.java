package org.apache.pinot.segment.local.upsert.kit.spark;

import java.util.List;
import java.util.function.BiFunction;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** What spark-submit runs. It takes the arguments of {@code upsert-kit backfill}. */
public final class SparkBackfill {
  private SparkBackfill() {}

  public static void main(String[] args) {
    int status;
    try (JavaSparkContext spark =
        new JavaSparkContext(
            new SparkConf().setIfMissing("spark.app.name", "upsert-kit backfill"))) {
      Driver driver = new Driver(spark);
      ClassLoader sparks = Thread.currentThread().getContextClassLoader();
      BiFunction<String, List<String>, List<String>> requests =
          (what, arguments) -> Tool.within(sparks, () -> driver.answer(what, arguments));
      status =
          (Integer)
              Tool.call(
                  loader ->
                      MethodUtils.invokeStaticMethod(
                          loader.loadClass(Tool.PACKAGE + ".UpsertKit"),
                          "backfillOnSpark",
                          requests,
                          args));
    }
    // YARN takes any exit for a failure.
    if (status != 0) {
      System.exit(status);
    }
  }
}
