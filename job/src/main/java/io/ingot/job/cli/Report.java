package io.ingot.job.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.Messages;
import io.ingot.core.audit.Tally;
import io.ingot.core.commit.Commit;
import io.ingot.core.commit.SegmentFile;
import io.ingot.core.partition.Partitioning;
import io.ingot.job.operator.TallyText;
import io.ingot.sink.storage.Location;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** What a finished job did: a table for a person, or one line of JSON for a script. */
record Report(Tally tally, Commit commit, List<String> rejects, Location folder, Duration time) {

  /** A shard this many times its target has a key too frequent to split. */
  private static final int OVERSIZED = 2;

  private static final int OVERSIZED_SHOWN = 5;

  void print(Console console, Partitioning partitioning) {
    TallyText.warnings(tally).forEach(console::warn);
    warnOfLargeShards(console, partitioning);
    if (tally.bad() > 0) {
      console.warn(
          Messages.count(tally.bad(), "bad row")
              + ", with place and reason in "
              + String.join(", ", rejects));
    }
    console.out().println(console.outIsTerminal() ? table() : json());
  }

  private void warnOfLargeShards(Console console, Partitioning partitioning) {
    commit.files().stream()
        .filter(
            file ->
                file.rows() > (long) OVERSIZED * partitioning.targetRows()
                    && !partitioning.dimensions().isEmpty())
        .sorted(Comparator.comparingLong(SegmentFile::rows).reversed())
        .limit(OVERSIZED_SHOWN)
        .forEach(
            file ->
                console.warn(
                    "shard "
                        + file.shard().index()
                        + " of "
                        + file.shard().window().interval()
                        + " has "
                        + Messages.count(file.rows(), "row")
                        + ", against a target of "
                        + Messages.number(partitioning.targetRows())
                        + "; rows with the same "
                        + String.join(", ", partitioning.dimensions())
                        + " cannot be split, so add a partition dimension"));
  }

  private long rows() {
    return commit.files().stream().mapToLong(SegmentFile::rows).sum();
  }

  private long bytes() {
    return commit.files().stream().mapToLong(SegmentFile::bytes).sum();
  }

  private String json() {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("read", tally.read())
            .put("processed", tally.count(Tally.Outcome.PROCESSED))
            .put("processedWithError", tally.count(Tally.Outcome.PROCESSED_WITH_ERROR))
            .put("thrownAway", tally.thrownAway())
            .put("unparseable", tally.count(Tally.Outcome.UNPARSEABLE))
            .put("rowsAfterRollup", rows())
            .put("segments", commit.files().size())
            .put("intervals", commit.byWindow().size())
            .put("bytes", bytes())
            .put("seconds", time.toMillis() / 1000.0)
            .put("output", folder.toString());
    rejects.forEach(json.putArray("rejects")::add);
    return json.toString();
  }

  private String table() {
    List<Long> sizes = commit.files().stream().map(SegmentFile::bytes).sorted().toList();
    StringJoiner table = new StringJoiner("\n");
    table.add(line("Rows read", Messages.number(tally.read()), ""));
    table.add(
        line(
            "  thrown away",
            Messages.number(tally.thrownAway()),
            tally.thrownAway() == 0
                ? ""
                : Messages.number(tally.count(Tally.Outcome.OUTSIDE_INTERVALS))
                    + " outside the intervals, "
                    + Messages.number(tally.count(Tally.Outcome.FILTERED))
                    + " filtered"));
    long withError = tally.count(Tally.Outcome.PROCESSED_WITH_ERROR);
    table.add(line("  rejected", Messages.number(tally.count(Tally.Outcome.UNPARSEABLE)), ""));
    table.add(
        line(
            "  stored",
            Messages.number(tally.stored()),
            withError == 0 ? "" : Messages.number(withError) + " with null for a bad value"));
    table.add(
        line(
            "After rollup",
            Messages.number(rows()),
            String.format(Locale.ROOT, "%.1f to 1", (double) tally.stored() / (double) rows())));
    table.add(
        line(
            "Segments",
            Messages.number(sizes.size()),
            "in " + Messages.count(commit.byWindow().size(), "interval")));
    table.add(
        line(
            "Size, zipped",
            size(bytes()),
            sizes.size() == 1
                ? ""
                : size(sizes.get(0)) + " to " + size(sizes.get(sizes.size() - 1)) + " each"));
    table.add(line("Time", String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1000.0), ""));
    return table.add("Written to " + folder).toString();
  }

  private static String line(String label, String value, String remark) {
    return String.format(Locale.ROOT, "%-14s %14s   %s", label, value, remark).stripTrailing();
  }

  static String size(long bytes) {
    int unit = (int) Math.min(4, Math.log10((double) Math.max(1, bytes)) / 3);
    return unit == 0
        ? bytes + " B"
        : String.format(
            Locale.ROOT, "%.1f %cB", (double) bytes / Math.pow(1000, unit), " kMGT".charAt(unit));
  }
}
