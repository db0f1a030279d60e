package io.ingot.druid.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.DruidJson;
import io.ingot.core.IngotException;
import io.ingot.core.Secret;
import io.ingot.core.UsageException;
import io.ingot.core.spec.SpecNode;
import io.ingot.druid.publish.Descriptors;
import io.ingot.druid.publish.HiddenSegments;
import io.ingot.druid.publish.LivePublisher;
import io.ingot.druid.publish.Replacement;
import io.ingot.sink.commit.CommitRecord;
import io.ingot.sink.commit.Intent;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.druid.java.util.common.DateTimes;
import org.apache.druid.java.util.common.Intervals;
import org.apache.druid.java.util.common.JodaUtils;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * Publishes straight into Druid's segment table, as the standalone Hadoop indexer did. SQL cannot
 * take one of Druid's locks, so this only replaces, and only where no Druid task holds one.
 *
 * @param segmentTable a plain SQL name
 * @param lockTable likewise, or null if the database has no tasks
 */
public record MetadataStore(Database database, String segmentTable, @Nullable String lockTable)
    implements LivePublisher {
  /** The names go into SQL unquoted, as they do in Druid, so they are held to this. */
  private static final Pattern TABLE_NAME = Pattern.compile("[A-Za-z_]\\w*(\\.[A-Za-z_]\\w*)?");

  private static final int MAX_ID_LENGTH = 255;
  private static final List<String> NEEDED_COLUMNS =
      List.of("id", "datasource", "start", "end", "version", "used", "payload");

  public MetadataStore {
    if (!TABLE_NAME.matcher(segmentTable).matches()
        || (lockTable != null && !TABLE_NAME.matcher(lockTable).matches())) {
      throw new IllegalArgumentException(
          "a table's name may hold only letters, digits and _, after an optional schema");
    }
  }

  /** Reads a spec's {@code metadataUpdateSpec}. */
  public static MetadataStore read(SpecNode spec) {
    boolean postgres =
        spec.require("type").choice("", List.of("postgresql", "mysql")).equals("postgresql");
    Database database =
        new Database(
            postgres,
            Secret.of(spec.require("connectURI").text()),
            spec.get("user").textOrNull(),
            spec.get("password").secret());
    String segments = spec.get("segmentTable").text("druid_segments");
    // Druid names all of its tables from one base.
    String locks =
        spec.get("taskLockTable")
            .text(
                segments.endsWith("_segments")
                    ? segments.replaceAll("_segments$", "_tasklocks")
                    : "druid_tasklocks");
    return spec.checked(
        () -> new MetadataStore(database, segments, locks.isEmpty() ? null : locks));
  }

  @FunctionalInterface
  private interface Work<T> {
    T with(Connection connection) throws SQLException, IOException;
  }

  private <T> T connected(Work<T> work) throws IOException {
    try (Connection connection = database.connect()) {
      return work.with(connection);
    } catch (SQLException e) {
      throw database.failure(e);
    }
  }

  @Override
  public String address() {
    return database.address() + " " + segmentTable;
  }

  @Override
  public void check(String dataSource, Intent intent) throws IOException {
    if (intent.append()) {
      throw new UsageException(
          "appending through the metadata store can lose rows without an error; publish with --overlord");
    }
    connected(
        connection -> {
          columns(connection);
          checkNoLock(connection, dataSource, List.of());
          return connection;
        });
  }

  @Override
  public List<JsonNode> used(String dataSource, List<Interval> intervals) throws IOException {
    return connected(connection -> select(connection, dataSource, intervals, true));
  }

  @Override
  public List<JsonNode> unused(String dataSource, Interval interval) throws IOException {
    return connected(connection -> select(connection, dataSource, List.of(interval), false));
  }

  /**
   * No fence is needed: a transaction dies with its connection, and one that still lands only
   * repeats a replacement.
   */
  @Override
  public Attempt begin(Request request) {
    return () -> {
      request.record().checkSizes(request.folder());
      connected(connection -> replace(connection, request));
      return confirm(request);
    };
  }

  private Replacement replace(Connection connection, Request request)
      throws SQLException, IOException {
    CommitRecord record = request.record();
    connection.setAutoCommit(false);
    // So that the second look at the locks sees one that was taken after the first.
    connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    checkNoLock(connection, record.table(), record.intervals());
    String now = DateTimes.nowUtc().toString();
    String version = Objects.requireNonNullElse(record.intent().version(), now);
    List<JsonNode> used = select(connection, record.table(), record.intervals(), true);
    Replacement replacement = Replacement.of(request.folder(), record, used, interval -> version);
    HiddenSegments.note(request, used, replacement);
    insert(connection, replacement.descriptors(), now);
    checkNoLock(connection, record.table(), record.intervals());
    connection.commit();
    return replacement;
  }

  private void insert(Connection connection, List<ObjectNode> descriptors, String now)
      throws SQLException {
    Map<String, String> columns = columns(connection);
    List<String> filled =
        row(descriptors.get(0), now).keySet().stream().filter(columns::containsKey).toList();
    String sql =
        "INSERT INTO "
            + segmentTable
            + filled.stream()
                .map(column -> database.quote(requireNonNull(columns.get(column))))
                .collect(Collectors.joining(", ", " (", ")"))
            + filled.stream()
                .map(column -> "?")
                .collect(Collectors.joining(", ", " VALUES (", ")"));
    try (PreparedStatement insert = connection.prepareStatement(sql)) {
      for (ObjectNode descriptor : descriptors) {
        Map<String, Object> row = row(descriptor, now);
        for (int i = 0; i < filled.size(); i++) {
          insert.setObject(i + 1, row.get(filled.get(i)));
        }
        insert.addBatch();
      }
      insert.executeBatch();
    }
  }

  /** Every column that some Druid release requires. Those that it has added since may be null. */
  private static Map<String, Object> row(ObjectNode descriptor, String now) {
    String id = Descriptors.id(descriptor);
    if (id.length() > MAX_ID_LENGTH) {
      throw new IngotException(
          "the segment id "
              + id
              + " is longer than the "
              + MAX_ID_LENGTH
              + " characters that Druid stores");
    }
    Interval interval = Descriptors.interval(descriptor);
    return Map.ofEntries(
        Map.entry("id", id),
        Map.entry("datasource", descriptor.path("dataSource").asText()),
        Map.entry("start", interval.getStart().toString()),
        Map.entry("end", interval.getEnd().toString()),
        Map.entry("version", Descriptors.version(descriptor)),
        Map.entry("partitioned", true),
        Map.entry("used", true),
        Map.entry("created_date", now),
        Map.entry("used_status_last_updated", now),
        Map.entry("payload", descriptor.toString().getBytes(UTF_8)));
  }

  /** The table's real column names, by their names in lower case. */
  private Map<String, String> columns(Connection connection) throws SQLException {
    Map<String, String> columns = new HashMap<>();
    try (Statement statement = connection.createStatement();
        ResultSet none = statement.executeQuery("SELECT * FROM " + segmentTable + " WHERE 1 = 0")) {
      ResultSetMetaData table = none.getMetaData();
      for (int i = 1; i <= table.getColumnCount(); i++) {
        columns.put(table.getColumnName(i).toLowerCase(Locale.ROOT), table.getColumnName(i));
      }
    }
    if (!columns.keySet().containsAll(NEEDED_COLUMNS)) {
      throw new IngotException(
          segmentTable
              + " is not Druid's segment table: it must have the columns "
              + String.join(", ", NEEDED_COLUMNS));
    }
    return columns;
  }

  private List<JsonNode> select(
      Connection connection, String dataSource, List<Interval> intervals, boolean used)
      throws SQLException, IOException {
    // Times are text, which sorts as they do only for years of four digits. The exact test comes
    // after.
    String end = database.quote("end");
    String sql =
        "SELECT payload FROM "
            + segmentTable
            + " WHERE dataSource = ? AND used = ? AND (start < ? OR start LIKE '-%') AND ("
            + end
            + " > ? OR LENGTH("
            + end
            + ") <> 24)";
    Interval all = JodaUtils.umbrellaInterval(intervals);
    boolean comparable = Intervals.canCompareEndpointsAsStrings(all);
    List<JsonNode> segments = new ArrayList<>();
    try (PreparedStatement select = connection.prepareStatement(sql)) {
      select.setString(1, dataSource);
      select.setBoolean(2, used);
      select.setString(3, comparable ? all.getEnd().toString() : "9999-99");
      select.setString(4, comparable ? all.getStart().toString() : "");
      try (ResultSet rows = select.executeQuery()) {
        while (rows.next()) {
          JsonNode segment = DruidJson.mapper().readTree(rows.getBytes(1));
          if (concerns(segment, dataSource, intervals)) {
            segments.add(segment);
          }
        }
      }
    }
    return segments;
  }

  private void checkNoLock(Connection connection, String dataSource, List<Interval> intervals)
      throws SQLException, IOException {
    if (lockTable == null) {
      return;
    }
    try (Statement statement = connection.createStatement();
        ResultSet locks =
            statement.executeQuery("SELECT task_id, lock_payload FROM " + lockTable)) {
      while (locks.next()) {
        JsonNode lock = DruidJson.mapper().readTree(locks.getBytes(2));
        if (!lock.path("revoked").asBoolean() && concerns(lock, dataSource, intervals)) {
          throw new IngotException(
              "the Druid task "
                  + locks.getString(1)
                  + " holds a lock on "
                  + Descriptors.interval(lock)
                  + ", and its rows or these would be lost; wait for it to end, or publish with --overlord");
        }
      }
    } catch (SQLException e) {
      if (Database.isMissingTable(e)) {
        throw new IngotException(
            "cannot check for Druid's locks, as "
                + database.address()
                + " has no table "
                + lockTable
                + "; name the table in metadataUpdateSpec.taskLockTable, or set that to \"\" if no Overlord uses this database");
      }
      throw e;
    }
  }

  /** MySQL may compare names without their case, so the name is checked again here. */
  private static boolean concerns(
      JsonNode segmentOrLock, String dataSource, List<Interval> intervals) {
    return segmentOrLock.path("dataSource").asText().equals(dataSource)
        && intervals.stream().anyMatch(Descriptors.interval(segmentOrLock)::overlaps);
  }
}
