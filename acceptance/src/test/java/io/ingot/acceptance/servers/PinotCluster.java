package io.ingot.acceptance.servers;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.ingot.acceptance.harness.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A real Pinot: a controller of the release that Ingot builds with, and an older broker and server.
 * All tests share it.
 */
public final class PinotCluster {
  private static PinotCluster shared;

  private final int controller = Servers.freePort();
  private final int broker = Servers.freePort();

  private PinotCluster() throws IOException {
    assertThat(NetworkInterface.networkInterfaces().flatMap(NetworkInterface::inetAddresses))
        .as("Pinot's server binds every interface, so it needs servers/isolated/bin/java")
        .allMatch(InetAddress::isLoopbackAddress);
    Path folder = Servers.folder("pinot");
    String zooKeeper = Servers.LOOPBACK + ":" + Servers.zooKeeper();
    Servers.start(
        "pinot-controller",
        folder,
        java("pinot", folder, "ControllerMain", zooKeeper, "" + controller));
    Servers.await("the controller", () -> Servers.http(controller() + "/tables", null) != null);
    Servers.start(
        "pinot-queries",
        folder,
        java(
            "pinot-queries",
            folder,
            "QueriesMain",
            zooKeeper,
            "" + broker,
            "" + Servers.freePort(),
            "" + Servers.freePort()));
    Servers.await(
        "the broker",
        () ->
            Servers.isListening(broker)
                && Servers.http(controller() + "/tenants", null).path("BROKER_TENANTS").size() > 0);
  }

  public static synchronized PinotCluster shared() throws IOException {
    if (shared == null) {
      shared = new PinotCluster();
    }
    return shared;
  }

  private static List<String> java(String module, Path folder, String main, String... arguments)
      throws IOException {
    List<String> command =
        Servers.java(
            "768m",
            Servers.classPath(module),
            "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED",
            "-Djava.io.tmpdir=" + folder,
            "io.ingot.servers.pinot." + main);
    command.addAll(List.of(arguments));
    return command;
  }

  /** The indexes of each column of a packed segment, as Pinot's own loader finds them. */
  public static JsonNode indexes(Path segment) throws IOException {
    Path folder = Servers.folder("pinot-segment");
    Servers.run("pinot-loader", folder, java("pinot", folder, "IndexLister", segment.toString()));
    return Json.parse(Files.readString(folder.resolve("indexes.json")));
  }

  public String controller() {
    return "http://" + Servers.LOOPBACK + ":" + controller;
  }

  public void create(String schema, String table) throws IOException {
    Servers.http(controller() + "/schemas", Json.parse(schema));
    Servers.http(controller() + "/tables", Json.parse(table));
  }

  /** The names that queries go to. */
  public List<String> segments(String table) throws IOException {
    return Servers.http(
            controller() + "/segments/" + table + "?type=OFFLINE&excludeReplacedSegments=true",
            null)
        .findPath("OFFLINE")
        .valueStream()
        .map(JsonNode::asText)
        .sorted()
        .toList();
  }

  /** The broker's whole answer. */
  public JsonNode query(String sql) throws IOException {
    JsonNode answer =
        Servers.http(
            "http://" + Servers.LOOPBACK + ":" + broker + "/query/sql",
            JsonNodeFactory.instance.objectNode().put("sql", sql));
    if (!answer.path("exceptions").isEmpty()) {
      throw new IOException(answer.path("exceptions").toString());
    }
    return answer;
  }

  /** Each row is its values with spaces between, and a whole number has no fraction. */
  public List<String> rows(String sql) throws IOException {
    return query(sql)
        .at("/resultTable/rows")
        .valueStream()
        .map(
            row ->
                row.valueStream()
                    .map(value -> value.asText().replaceAll("\\.0$", ""))
                    .collect(Collectors.joining(" ")))
        .toList();
  }

  public void await(String sql, String... rows) {
    Servers.await(
        sql + " to give " + List.of(rows),
        () -> {
          List<String> actual = rows(sql);
          if (!actual.equals(List.of(rows))) {
            throw new IOException("it gives " + actual);
          }
          return true;
        });
  }
}
