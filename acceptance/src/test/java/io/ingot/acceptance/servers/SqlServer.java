package io.ingot.acceptance.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A real PostgreSQL or MariaDB, from the system's packages, with a user that has a password. */
public record SqlServer(String type, String uri) {
  public static final String USER = "druid";
  public static final String PASSWORD = "made-up-from-variable";

  private static SqlServer postgres;
  private static SqlServer mariaDb;

  public static synchronized SqlServer postgres() throws IOException {
    if (postgres == null) {
      Path bin;
      try (Stream<Path> versions = Files.list(Path.of("/usr/lib/postgresql"))) {
        bin = versions.max(Comparator.naturalOrder()).orElseThrow().resolve("bin");
      }
      Path folder = ownedBy("postgres");
      int port = Servers.freePort();
      Files.writeString(folder.resolve("password"), PASSWORD);
      Servers.run(
          "postgres",
          folder,
          as(
              "postgres",
              bin + "/initdb",
              "-N",
              "-A",
              "scram-sha-256",
              "--pwfile=password",
              "-U",
              USER,
              "-E",
              "UTF8",
              "--locale=C",
              "-D",
              "data"));
      Servers.start(
          "postgres",
          folder,
          as(
              "postgres",
              bin + "/postgres",
              "-D",
              "data",
              "-p",
              "" + port,
              "-c",
              "listen_addresses=" + Servers.LOOPBACK,
              "-c",
              "unix_socket_directories=",
              "-c",
              "fsync=off",
              "-c",
              "shared_buffers=16MB"));
      postgres =
          ready(
              new SqlServer(
                  "postgresql",
                  "jdbc:postgresql://" + Servers.LOOPBACK + ":" + port + "/postgres"));
    }
    return postgres;
  }

  public static synchronized SqlServer mariaDb() throws IOException {
    if (mariaDb == null) {
      Path folder = ownedBy("mysql");
      int port = Servers.freePort();
      Path setUp =
          Files.writeString(
              folder.resolve("set-up.sql"),
              "CREATE DATABASE druid;\nCREATE USER '%1$s'@'%%' IDENTIFIED BY '%2$s';\nGRANT ALL ON druid.* TO '%1$s'@'%%';\n"
                  .formatted(USER, PASSWORD));
      String data = "--datadir=" + folder.resolve("data");
      Servers.run(
          "mariadb",
          folder,
          as("mysql", "mariadb-install-db", "--no-defaults", data, "--skip-test-db"));
      Servers.start(
          "mariadb",
          folder,
          as(
              "mysql",
              "/usr/sbin/mariadbd",
              "--no-defaults",
              data,
              "--port=" + port,
              "--bind-address=" + Servers.LOOPBACK,
              "--socket=" + folder.resolve("socket"),
              "--skip-name-resolve",
              "--init-file=" + setUp));
      mariaDb =
          ready(new SqlServer("mysql", "jdbc:mysql://" + Servers.LOOPBACK + ":" + port + "/druid"));
    }
    return mariaDb;
  }

  private static Path ownedBy(String user) throws IOException {
    Path folder = Servers.folder(user);
    return Servers.ROOT
        ? Files.setOwner(
            folder,
            folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(user))
        : folder;
  }

  /** Neither server runs as root. */
  private static List<String> as(String user, String... command) {
    return Stream.concat(
            Servers.ROOT
                ? Stream.of("setpriv", "--reuid=" + user, "--regid=" + user, "--init-groups")
                : Stream.empty(),
            Stream.of(command))
        .toList();
  }

  private static SqlServer ready(SqlServer server) {
    Servers.await(server.type, () -> !server.sql("SELECT 1").isEmpty());
    return server;
  }

  /** Runs a statement, and returns the first column of its rows as text. */
  public List<String> sql(String sql, Object... values) throws SQLException {
    try (Connection connection =
            DriverManager.getConnection(uri.replace("jdbc:mysql", "jdbc:mariadb"), USER, PASSWORD);
        PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      List<String> column = new ArrayList<>();
      for (ResultSet rows = statement.execute() ? statement.getResultSet() : null;
          rows != null && rows.next(); ) {
        column.add(
            rows.getMetaData().getColumnLabel(1).endsWith("payload")
                ? new String(rows.getBytes(1), UTF_8)
                : rows.getString(1));
      }
      return column;
    }
  }

  /**
   * The {@code metadataUpdateSpec} key for this server. The password comes from the environment.
   */
  public String updateSpec(String table) {
    return "metadataUpdateSpec: {type: '%s', connectURI: '%s', user: '%s', segmentTable: '%s', password: {type: 'environment', variable: 'INGOT_TEST_PASSWORD'}}"
        .formatted(type, uri, USER, table);
  }
}
