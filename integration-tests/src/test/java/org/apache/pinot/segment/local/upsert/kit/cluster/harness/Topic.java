package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A Kafka topic that keeps the models of its tables up to date. */
public final class Topic {
  private final Cluster cluster;
  private final String name;
  private final List<Table> tables = new CopyOnWriteArrayList<>();
  private final List<Event> history = new ArrayList<>();

  public Topic(Cluster cluster, String name, int partitions) {
    this.cluster = cluster;
    this.name = name;
    cluster.kafka().createTopic(name, partitions);
  }

  public String name() {
    return name;
  }

  /** Describes a table on this topic, on the kit's manager. Its name begins with the topic's. */
  public TableSpec table(String suffix, Merging merging) {
    return new TableSpec(cluster, name + "_" + suffix, merging).consuming(this);
  }

  synchronized void feed(Table table) {
    history.forEach(table.model()::apply);
    tables.add(table);
  }

  public synchronized void send(List<Event> events) {
    cluster.kafka().send(events.stream().map(event -> event.toRecord(name)));
    sent(events);
  }

  /** Tells the models of events that another producer wrote. */
  public synchronized void sent(List<Event> events) {
    history.addAll(events);
    tables.forEach(table -> events.forEach(table.model()::apply));
  }

  public synchronized List<Event> history() {
    return List.copyOf(history);
  }

  public List<Table> tables() {
    return tables;
  }

  /** Waits until every replica of every table has its model's rows. */
  public void awaitModels() {
    tables.forEach(Table::awaitModel);
  }
}
