<?xml version="1.0" encoding="UTF-8"?>
<!-- Writes refused events to a file. docs/refused-events.md says how to turn it on. -->
<Configuration>
  <Properties>
    <Property name="refusedFile">${sys:upsertKit.refusedFile:-logs/refused.jsonl}</Property>
  </Properties>
  <Appenders>
    <RollingFile name="refusedFile" fileName="${refusedFile}" filePattern="${refusedFile}.%i">
      <PatternLayout pattern="%m%n" charset="UTF-8"/>
      <SizeBasedTriggeringPolicy size="100 MB"/>
      <!-- No file is deleted: each may hold the only copy of an event. -->
      <DefaultRolloverStrategy fileIndex="nomax"/>
    </RollingFile>
  </Appenders>
  <Loggers>
    <Logger name="upsertKit.refused" level="trace" additivity="false">
      <AppenderRef ref="refusedFile"/>
    </Logger>
  </Loggers>
</Configuration>
