<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.ingot</groupId>
    <artifactId>ingot</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>ingot-acceptance</artifactId>
  <description>Whole-job tests, read back with the real readers, and the benchmark.</description>

  <dependencies>
    <dependency>
      <groupId>io.ingot</groupId>
      <artifactId>ingot-job</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
