package io.ingot.cli.report;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.Messages;
import io.ingot.sink.commit.Change;
import java.util.List;

/** Shows what a replacement does to the intervals that hold rows. */
final class ChangeTable {
  private static final int MAX_SHOWN = 10;

  private ChangeTable() {}

  /** A figure that is not known is null. */
  static void addTo(ObjectNode json, List<Change> changes) {
    for (Change change : changes) {
      boolean counted = change.uncounted() == null;
      ObjectNode entry =
          json.withArrayProperty("changes")
              .addObject()
              .put("interval", change.interval())
              .put("rowsBefore", counted ? Long.valueOf(change.rowsBefore()) : null)
              .put("rowsAfter", change.rowsAfter())
              .put(
                  "eventsBefore",
                  counted && !change.reindexed() ? Long.valueOf(change.eventsBefore()) : null)
              .put("eventsAfter", change.reindexed() ? null : Long.valueOf(change.eventsAfter()));
      change.lostColumns().forEach(entry.putArray("lostColumns")::add);
    }
  }

  static String text(List<Change> changes) {
    TextTable table =
        new TextTable().add("Replaced", "Rows before", "Rows after", "Columns that go");
    for (Change change : changes.subList(0, Math.min(MAX_SHOWN, changes.size()))) {
      table.add(
          change.interval().replace("T00:00:00.000Z", ""),
          change.uncounted() == null ? Messages.number(change.rowsBefore()) : "not counted",
          Messages.number(change.rowsAfter()),
          String.join(", ", change.lostColumns()));
    }
    return table.indented()
        + (changes.size() > MAX_SHOWN
            ? "\n  and " + Messages.number(changes.size() - MAX_SHOWN) + " more"
            : "");
  }
}
