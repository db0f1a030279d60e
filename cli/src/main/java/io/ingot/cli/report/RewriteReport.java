package io.ingot.cli.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.Messages;
import io.ingot.io.storage.Location;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/** What {@code ingot compact} or {@code ingot delete} did, in one or more batches. */
public final class RewriteReport {
  private final Location folder;
  private final String target;
  private final List<Interval> intervals = new ArrayList<>();
  private final Set<String> replaced = new TreeSet<>();
  private final List<JsonNode> batches = new ArrayList<>();
  private @Nullable List<Remains> remains;
  private long deleted;

  /**
   * A place that held deleted rows, or may hold them.
   *
   * @param rows how many, or null if it was not searched
   * @param purged whether they are now gone from it
   * @param remark why it was not searched or not purged
   */
  public record Remains(
      String kind, String path, @Nullable Long rows, boolean purged, String remark) {
    public static Remains unsearched(String kind, String path, String why) {
      return new Remains(kind, path, null, false, why);
    }
  }

  public RewriteReport(Location folder, String target) {
    this.folder = folder;
    this.target = target;
  }

  /** Adds a batch, with the JSON of its {@link Report}. */
  public void add(List<Interval> written, List<String> read, JsonNode report) {
    intervals.addAll(written);
    replaced.addAll(read);
    batches.add(report);
  }

  /** The ids of the segments that were read. */
  public Set<String> replaced() {
    return Collections.unmodifiableSet(replaced);
  }

  public RewriteReport ofDeletion(long rows, List<Remains> places) {
    deleted = rows;
    remains = List.copyOf(places);
    return this;
  }

  public void print(Console console) {
    console.printResult(this::text, this::json);
  }

  private long total(String key) {
    return batches.stream().mapToLong(report -> report.path(key).asLong()).sum();
  }

  private ObjectNode json() {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("rowsBefore", total("read") + deleted)
            .put("rowsAfterRollup", total("rowsAfterRollup"))
            .put("segmentsBefore", replaced.size())
            .put("segments", total("segments"))
            .put("intervals", intervals.size())
            .put("bytes", total("bytes"))
            .put("runs", batches.size())
            .put("output", folder.toString())
            .put("target", target);
    replaced.forEach(json.putArray("replaced")::add);
    if (remains != null) {
      json.put("deletedRows", deleted).putArray("remains");
      json.putArray("purged");
      for (Remains place : remains) {
        ObjectNode entry =
            json.withArrayProperty(place.purged ? "purged" : "remains")
                .addObject()
                .put("kind", place.kind)
                .put("path", place.path)
                .put("rows", place.rows);
        if (!place.remark.isEmpty()) {
          entry.put("remark", place.remark);
        }
      }
    }
    return json;
  }

  private String text() {
    StringJoiner text = new StringJoiner("\n");
    if (remains != null) {
      text.add(
          deleted == 0
              ? "No visible row matches."
              : "Deleted " + Messages.count(deleted, "stored row") + ".");
    }
    if (!batches.isEmpty()) {
      text.add(
          "Rewrote "
              + Messages.count(intervals.size(), "interval")
              + " of "
              + folder
              + ", and committed to "
              + target
              + ".");
      text.add(
          new TextTable()
              .add("", "Before", "After")
              .add("Segments", Messages.number(replaced.size()), Messages.number(total("segments")))
              .add(
                  "Rows",
                  Messages.number(total("read") + deleted),
                  Messages.number(total("rowsAfterRollup")))
              .indented());
    }
    if (remains != null) {
      addPlaces(text, "Purged:", remains.stream().filter(Remains::purged).toList());
      addPlaces(
          text,
          "The rows remain, or may remain, in these places:",
          remains.stream().filter(place -> !place.purged).toList());
      if (remains.stream().anyMatch(place -> !place.purged && place.remark.isEmpty())) {
        text.add(
            "To remove them from the segments and rejects files for good, run the command again with --purge.");
      }
    }
    return text.toString();
  }

  private static void addPlaces(StringJoiner text, String title, List<Remains> places) {
    if (!places.isEmpty()) {
      TextTable table = new TextTable();
      for (Remains place : places) {
        table.add(
            place.kind,
            place.rows == null ? "not searched" : Messages.count(place.rows, "row"),
            place.path + (place.remark.isEmpty() ? "" : " (" + place.remark + ")"));
      }
      text.add(title).add(table.indented());
    }
  }
}
