package io.ingot.sink.commit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.io.storage.StoredJson;
import java.util.ArrayList;
import java.util.List;

/**
 * Migrates the records of format 1 of one log entry, as they are read. Format 1 had one pair of
 * shapes for Druid and another for Pinot and Hive. No other class knows them.
 */
final class Format1 {
  /** Format 1 wrote {@code _target.json} for every other target. */
  static final String UNNAMED_TARGET = "druid";

  private final String table;
  private final List<CommitRecord> records = new ArrayList<>();
  private final List<CommitRecord> pathsOnly = new ArrayList<>();
  private final List<Receipt> receipts = new ArrayList<>();

  Format1(String table) {
    this.table = table;
  }

  void add(StoredJson.Document document, long modified) {
    JsonNode json = document.contents();
    if (json.has("dataSource")) {
      records.add(
          new CommitRecord(
              json.path("dataSource").asText(),
              document.convert(json.path("intent"), Intent.class),
              files(json.path("segments"))));
    } else if (json.has("commit")) {
      Receipt receipt = document.as(Receipt.class);
      receipts.add(
          new Receipt(
              receipt.target(),
              receipt.commit(),
              modified,
              receipt.segments(),
              receipt.replaced(),
              0));
    } else if (json.has("paths")) {
      pathsOnly.add(
          new CommitRecord(
              table,
              Intent.replacing(null),
              json.path("paths").valueStream().map(Format1::pathOnly).toList()));
    } else {
      // The receipt of Pinot and Hive is the only description of their files.
      Intent intent =
          json.path("replaces").asBoolean() ? Intent.replacing(null) : Intent.appending(null);
      CommitRecord record = new CommitRecord(table, intent, files(json.path("segments")));
      records.add(record);
      receipts.add(
          new Receipt(
              json.path("target").asText(),
              record.id(),
              json.path("millis").asLong(),
              List.of(),
              json.path("replaced").valueStream().map(JsonNode::asText).toList(),
              json.path("unchanged").asInt()));
    }
  }

  LogEntry toEntry(String name) {
    return new LogEntry(
        name, null, false, false, records.isEmpty() ? pathsOnly : records, receipts);
  }

  private static List<StagedFile> files(JsonNode segments) {
    return segments
        .valueStream()
        .map(
            file ->
                new StagedFile(
                    file.path("path").asText(),
                    file.path("interval").asText(),
                    file.path("partition").asText(),
                    file.path("shard").asInt(file.at("/shardSpec/partitionNum").asInt()),
                    file.path("rows").asLong(),
                    StagedFile.UNKNOWN,
                    file.path("bytes").asLong(),
                    file.<ObjectNode>deepCopy()
                        .retain(
                            "size", "firstTime", "lastTime", "dimensions", "metrics", "shardSpec")))
        .toList();
  }

  private static StagedFile pathOnly(JsonNode path) {
    return new StagedFile(
        path.asText(),
        "",
        "",
        0,
        StagedFile.UNKNOWN,
        StagedFile.UNKNOWN,
        StagedFile.UNKNOWN,
        JsonNodeFactory.instance.objectNode());
  }
}
