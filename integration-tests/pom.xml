<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.apache.pinot.upsertkit</groupId>
    <artifactId>pinot-upsert-kit-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>integration-tests</artifactId>
  <description>Stock against the kit, in process and on real clusters.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.pinot.upsertkit</groupId>
      <artifactId>embedded-table</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.pinot.upsertkit</groupId>
      <artifactId>custom-metadata-manager</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
