<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.ingot</groupId>
    <artifactId>ingot</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>ingot-io</artifactId>
  <description>Storage, HTTP and retries, which decide whether a failure is transient.</description>

  <dependencies>
    <dependency>
      <groupId>io.ingot</groupId>
      <artifactId>ingot-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
      <version>${flink.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
