<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.apache.pinot.upsertkit</groupId>
    <artifactId>pinot-upsert-kit-parent</artifactId>
    <version>0.3.0</version>
  </parent>
  <artifactId>integration-tests</artifactId>
  <description>Stock against the kit, in process and on real clusters.</description>

  <properties>
    <kafka.scala.version>2.12.20</kafka.scala.version>
    <cluster.required>false</cluster.required>
  </properties>

  <dependencyManagement>
    <dependencies>
      <!-- The tests' Kafka keeps its own Scala, whichever Pinot's release names. -->
      <dependency>
        <groupId>org.scala-lang</groupId>
        <artifactId>scala-library</artifactId>
        <version>${kafka.scala.version}</version>
      </dependency>
      <dependency>
        <groupId>org.scala-lang</groupId>
        <artifactId>scala-reflect</artifactId>
        <version>${kafka.scala.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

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
    <!-- So that the archive is built before the cluster tests. -->
    <dependency>
      <groupId>org.apache.pinot.upsertkit</groupId>
      <artifactId>cli</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.pinot.upsertkit</groupId>
      <artifactId>plugins-dist</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.12</artifactId>
      <version>3.9.2</version>
      <scope>test</scope>
      <exclusions>
        <!-- Only Kafka's tools use it, and it must match Pinot's Jackson exactly. -->
        <exclusion>
          <groupId>com.fasterxml.jackson.module</groupId>
          <artifactId>jackson-module-scala_2.12</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.rocksdb</groupId>
      <artifactId>rocksdbjni</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <version>4.3.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The in-process tests see only what Pinot brings. -->
          <classpathDependencyExcludes>
            <exclude>org.apache.kafka:*</exclude>
            <exclude>org.testcontainers:*</exclude>
            <exclude>com.github.docker-java:*</exclude>
          </classpathDependencyExcludes>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
        <configuration>
          <argLine>-Xmx1g -XX:+UseSerialGC -XX:TieredStopAtLevel=1 ${pinot.jvm.options}</argLine>
          <systemPropertyVariables>
            <cluster.required>${cluster.required}</cluster.required>
          </systemPropertyVariables>
          <properties>
            <!-- Classes run one at a time; those that stop no server run their tests side by side. -->
            <configurationParameters>
              junit.jupiter.execution.parallel.enabled=true
              junit.jupiter.execution.parallel.config.strategy=fixed
              junit.jupiter.execution.parallel.config.fixed.parallelism=5
              junit.jupiter.execution.parallel.config.fixed.max-pool-size=5
            </configurationParameters>
          </properties>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Fails, where the default build skips, when there is no Pinot to run. -->
      <id>cluster</id>
      <properties>
        <cluster.required>true</cluster.required>
      </properties>
    </profile>
  </profiles>
</project>
