package org.apache.pinot.segment.local.upsert.kit.embedded;

import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.function.Supplier;

/** Answers the few calls that Pinot makes on the wide interfaces of a server. */
final class StandIns {
  private StandIns() {}

  /** Implements an interface by method name. Any other call fails, so no gap goes unnoticed. */
  static <T> T of(Class<T> type, Map<String, Supplier<?>> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              Supplier<?> answer = answers.get(method.getName());
              if (answer == null) {
                throw new UnsupportedOperationException("An embedded table has no " + method);
              }
              return answer.get();
            }));
  }
}
