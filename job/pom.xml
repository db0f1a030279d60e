<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.ingot</groupId>
    <artifactId>ingot</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>ingot-job</artifactId>
  <description>The typed plan, the job graph and its operators.</description>

  <dependencies>
    <dependency>
      <groupId>io.ingot</groupId>
      <artifactId>ingot-segment-sink</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.ingot</groupId>
      <artifactId>ingot-input</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
      <version>${flink.version}</version>
      <scope>provided</scope>
    </dependency>
    <!-- Flink's operator harnesses. -->
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-runtime</artifactId>
      <version>${flink.version}</version>
      <classifier>tests</classifier>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-test-utils-junit</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
