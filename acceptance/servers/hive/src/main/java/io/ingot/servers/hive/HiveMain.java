package io.ingot.servers.hive;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Throwables;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.security.HadoopThriftAuthBridge;
import org.apache.hadoop.hive.ql.DriverFactory;
import org.apache.hadoop.hive.ql.IDriver;
import org.apache.hadoop.hive.ql.QueryPlan;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * Serves the metastore on one port. On another it takes a statement as a JSON string over HTTP, and
 * answers with the lines of its result.
 */
public final class HiveMain {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String SETTINGS =
      """
      javax.jdo.option.ConnectionURL=jdbc:derby:memory:metastore;create=true
      datanucleus.schema.autoCreateAll=true
      hive.metastore.schema.verification=false
      hive.metastore.try.direct.sql=false
      metastore.thrift.bind.host=127.0.0.1
      hive.metastore.warehouse.dir=HERE/warehouse
      hive.exec.scratchdir=HERE/scratch
      hive.exec.local.scratchdir=HERE/local
      hive.user.install.directory=HERE/user
      hadoop.tmp.dir=HERE/hadoop
      fs.defaultFS=file:///
      tez.local.mode=true
      tez.local.mode.without.network=true
      tez.ignore.lib.uris=true
      tez.runtime.optimize.local.fetch=true
      tez.am.inline.task.execution.max-tasks=CORES
      hive.tez.bucket.pruning=true
      hive.optimize.index.filter=true
      hive.fetch.task.conversion=none
      hive.query.results.cache.enabled=false
      hive.stats.column.autogather=false
      hive.materializedview.rewriting=false
      hive.exec.dynamic.partition.mode=nonstrict""";

  private HiveMain() {}

  public static void main(String[] args) throws Throwable {
    HiveConf conf = new HiveConf();
    SETTINGS
        .replace("HERE", Path.of("").toAbsolutePath().toString())
        .replace("CORES", String.valueOf(Runtime.getRuntime().availableProcessors()))
        .lines()
        .map(line -> line.split("=", 2))
        .forEach(setting -> conf.set(setting[0], setting[1]));
    HiveConf ofMetastore = new HiveConf(conf);
    // With no executor, one thread answers all requests, as Hive's session needs.
    HttpServer statements =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[1])), 0);
    conf.set("hive.metastore.uris", "thrift://127.0.0.1:" + args[0]);
    statements.createContext("/", exchange -> answer(conf, exchange));
    statements.start();
    HiveMetaStore.startMetaStore(
        Integer.parseInt(args[0]), HadoopThriftAuthBridge.getBridge(), ofMetastore);
  }

  private static void answer(HiveConf conf, HttpExchange exchange) throws IOException {
    List<String> lines = new ArrayList<>();
    int status = 200;
    try {
      if (SessionState.get() == null) {
        SessionState.start(conf);
      }
      String statement = JSON.readValue(exchange.getRequestBody(), String.class);
      if (statement.startsWith("SET ")) {
        conf.set(
            statement.substring(4, statement.indexOf('=')),
            statement.substring(statement.indexOf('=') + 1));
      } else {
        run(conf, statement, lines);
      }
    } catch (Exception | LinkageError e) {
      status = 500;
      lines.add(Throwables.getStackTraceAsString(e));
    }
    try (exchange) {
      exchange.sendResponseHeaders(status, 0);
      exchange.getResponseBody().write(JSON.writeValueAsString(lines).getBytes(UTF_8));
    }
  }

  private static void run(HiveConf conf, String statement, List<String> lines) throws Exception {
    conf.set("hive.query.id", QueryPlan.makeQueryId());
    try (IDriver driver = DriverFactory.newDriver(conf)) {
      driver.run(statement);
      for (List<String> part = new ArrayList<>(); driver.getResults(part); part.clear()) {
        lines.addAll(part);
      }
    }
  }
}
