package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Unchecked.unchecked;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;

/** A Kafka broker in a JVM of its own, run from the test's class path, and its clients. */
public final class Kafka implements AutoCloseable {
  private final String address;
  private final Admin admin;
  private final KafkaProducer<String, String> producer;

  Kafka(Site site) throws IOException {
    address = "localhost:" + Site.freePort();
    String settings =
        site.write(
            "kafka.properties",
            """
            zookeeper.connect=localhost:%d/kafka
            zookeeper.connection.timeout.ms=120000
            listeners=PLAINTEXT://%s
            log.dirs=%s
            log.cleaner.enable=false
            log.index.size.max.bytes=1048576
            auto.create.topics.enable=false
            offsets.topic.num.partitions=1
            offsets.topic.replication.factor=1
            transaction.state.log.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            """
                .formatted(site.zooKeeperPort(), address, site.path("kafka")));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of((Site.SMALL_JVM + " -Xmx512m " + site.jvmOptions("kafka")).split(" ")));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), "kafka.Kafka", settings));
    site.track(LocalProcess.start(new ProcessBuilder(command), site.newLog("kafka").file()));
    admin = Admin.create(Map.of("bootstrap.servers", address, "default.api.timeout.ms", 180_000));
    producer = newProducer(Map.of());
  }

  public String address() {
    return address;
  }

  public void createTopic(String name, int partitions) {
    unchecked(
        () -> admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1))).all().get());
  }

  public KafkaProducer<String, String> newProducer(Map<String, Object> settings) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put("bootstrap.servers", address);
    all.put("linger.ms", 5);
    return new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
  }

  /** Returns once the broker has them all. */
  public void send(Stream<ProducerRecord<String, String>> records) {
    List<Exception> failures = new CopyOnWriteArrayList<>();
    records.forEach(
        record ->
            producer.send(
                record,
                (sent, failure) -> {
                  if (failure != null) {
                    failures.add(failure);
                  }
                }));
    producer.flush();
    assertThat(failures).isEmpty();
  }

  public void deleteBefore(String topic, int partition, long offset) {
    unchecked(
        () ->
            admin
                .deleteRecords(
                    Map.of(
                        new TopicPartition(topic, partition), RecordsToDelete.beforeOffset(offset)))
                .all()
                .get());
  }

  public void growTopic(String name, int partitions) {
    unchecked(
        () ->
            admin.createPartitions(Map.of(name, NewPartitions.increaseTo(partitions))).all().get());
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    admin.close(Duration.ZERO);
  }
}
