<?xml version="1.0" encoding="UTF-8"?>
<!-- Sends refused events to a Kafka topic. docs/refused-events.md says how to turn it on. -->
<Configuration>
  <Appenders>
    <Kafka name="refusedTopic" topic="${sys:upsertKit.refusedTopic:-pinot-refused-events}">
      <PatternLayout pattern="%m" charset="UTF-8"/>
      <Property name="bootstrap.servers">${sys:upsertKit.refusedBrokers}</Property>
    </Kafka>
    <!-- The consumer waits for Kafka only once this queue is full. -->
    <Async name="refusedQueue" bufferSize="8192">
      <AppenderRef ref="refusedTopic"/>
    </Async>
  </Appenders>
  <Loggers>
    <Logger name="upsertKit.refused" level="trace" additivity="false">
      <AppenderRef ref="refusedQueue"/>
    </Logger>
  </Loggers>
</Configuration>
