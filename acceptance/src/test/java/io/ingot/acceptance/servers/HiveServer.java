package io.ingot.acceptance.servers;

import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A real Hive: its metastore, and its driver on Tez in local mode. */
public final class HiveServer {
  private static HiveServer shared;

  private final int metastore = Servers.freePort();
  private final int statements = Servers.freePort();

  /** The options follow the tests' own for Java, and so override them. */
  public HiveServer(String... javaOptions) throws IOException {
    List<String> command = Servers.java("2g", Servers.classPath("hive"), javaOptions);
    Stream.of("lang.reflect", "util.concurrent", "util.concurrent.atomic", "util.regex")
        .forEach(name -> command.add("--add-opens=java.base/java." + name + "=ALL-UNNAMED"));
    Path folder = Servers.folder("hive");
    command.addAll(
        List.of(
            "-Djava.io.tmpdir=" + folder,
            "io.ingot.servers.hive.HiveMain",
            "" + metastore,
            "" + statements));
    Servers.start("hive", folder, command);
    Servers.await("the metastore", () -> Servers.isListening(metastore));
  }

  public static synchronized HiveServer shared() throws IOException {
    if (shared == null) {
      shared = new HiveServer();
    }
    return shared;
  }

  public String metastore() {
    return "thrift://" + Servers.LOOPBACK + ":" + metastore;
  }

  /** Each row is its values with spaces between. */
  public List<String> sql(String statement) throws IOException {
    return Servers.http(
            "http://" + Servers.LOOPBACK + ":" + statements, TextNode.valueOf(statement))
        .valueStream()
        .map(line -> line.asText().replace('\t', ' '))
        .toList();
  }
}
