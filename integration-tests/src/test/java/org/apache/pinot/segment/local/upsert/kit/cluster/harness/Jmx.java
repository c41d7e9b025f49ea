package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Unchecked.unchecked;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.lang.management.RuntimeMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** A server's gauges and JVM, read over JMX. */
public record Jmx(int port) {
  private interface Reading<T> {
    T from(MBeanServerConnection beans) throws Exception;
  }

  static String jvmOptions(int port) {
    return Stream.of(
            "port=" + port, "rmi.port=" + port, "host=127.0.0.1", "authenticate=false", "ssl=false")
        .map(option -> "-Dcom.sun.management.jmxremote." + option)
        .collect(Collectors.joining(" ", "-Djava.rmi.server.hostname=127.0.0.1 ", ""));
  }

  /** The values of the gauges whose names hold this text: one, or one for each partition. */
  public List<Long> gauges(String name) {
    return read(
        beans -> {
          List<Long> values = new ArrayList<>();
          for (ObjectName bean : beans.queryNames(null, null)) {
            if (bean.toString().contains(name)) {
              values.add(((Number) beans.getAttribute(bean, "Value")).longValue());
            }
          }
          return values;
        });
  }

  public String property(String name) {
    return read(
        beans ->
            ManagementFactory.getPlatformMXBean(beans, RuntimeMXBean.class)
                .getSystemProperties()
                .get(name));
  }

  public long heapAfterFullCollection() {
    return read(
        beans -> {
          MemoryMXBean memory = ManagementFactory.getPlatformMXBean(beans, MemoryMXBean.class);
          memory.gc();
          return memory.getHeapMemoryUsage().getUsed();
        });
  }

  private <T> T read(Reading<T> reading) {
    return unchecked(
        () -> {
          JMXServiceURL url =
              new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + port + "/jmxrmi");
          try (JMXConnector connector = JMXConnectorFactory.connect(url)) {
            return reading.from(connector.getMBeanServerConnection());
          }
        });
  }
}
