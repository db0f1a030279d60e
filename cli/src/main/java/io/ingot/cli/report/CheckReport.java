package io.ingot.cli.report;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.cli.sample.Sample;
import io.ingot.core.DruidJson;
import io.ingot.core.Messages;
import io.ingot.core.audit.InputCheck;
import io.ingot.core.audit.InputStats;
import io.ingot.job.operator.RowCounters;
import io.ingot.sink.commit.Change;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.apache.druid.java.util.common.DateTimes;
import org.jspecify.annotations.Nullable;

/** What {@code ingot check} has found out about one spec. */
public final class CheckReport {
  private final String spec;
  private final List<String> warnings = new ArrayList<>();
  private List<Change> changes = List.of();
  private int skipped;
  private @Nullable Sample sample;
  private @Nullable String error;

  public CheckReport(String spec) {
    this.spec = spec;
  }

  public void warn(String warning) {
    warnings.add(warning);
  }

  public void add(Sample read) {
    sample = read;
    warnings.addAll(InputCheck.warnings(read.stats()));
    read.firstRejects().forEach(reject -> warnings.add("a bad row: " + reject.describe()));
  }

  public void replaces(List<Change> intervals) {
    changes = intervals;
  }

  /** Counts the input files that an earlier append has committed. */
  public void skips(int files) {
    skipped = files;
  }

  public void fail(String message) {
    error = message;
  }

  public void print(Console console) {
    warnings.forEach(warning -> console.warn(spec + ": " + warning));
    if (error != null) {
      console.err().println("error: " + (error.contains(spec) ? "" : spec + ": ") + error);
    }
    console.printResult(this::text, this::json);
  }

  private ObjectNode json() {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("spec", spec)
            .put("ok", error == null)
            .put("error", error);
    warnings.forEach(json.putArray("warnings")::add);
    if (skipped > 0) {
      json.put("skippedFiles", skipped);
    }
    ChangeTable.addTo(json, changes);
    if (sample != null) {
      InputStats stats = sample.stats();
      json.setAll(RowCounters.of(stats, List.of()).toJson());
      json.put("wholeInput", sample.isWhole())
          .put("estimatedRows", sample.estimatedRows())
          .put("rollupRatio", sample.rollupRatio())
          .put("intervals", sample.intervals())
          .put("segments", sample.shards());
      if (stats.earliest() <= stats.latest()) {
        json.put("firstTime", DateTimes.utc(stats.earliest()).toString())
            .put("lastTime", DateTimes.utc(stats.latest()).toString());
      }
      stats.missingFields().forEach(json.putArray("unmatchedFields")::add);
      json.set("rows", DruidJson.mapper().valueToTree(sample.firstRows()));
    }
    return json;
  }

  private String text() {
    StringJoiner text =
        new StringJoiner("\n", "", "\n").add(spec + (error == null ? ": ok" : ": FAILS"));
    if (skipped > 0) {
      text.add("  Skips " + Messages.count(skipped, "file") + ", appended earlier");
    }
    if (sample == null || sample.stats().stored() == 0) {
      return text.toString();
    }
    InputStats stats = sample.stats();
    boolean whole = sample.isWhole();
    TextTable facts = new TextTable();
    String all = Messages.count(sample.estimatedRows(), "row");
    facts.add("Read", whole ? "all " + all : Messages.number(stats.read()) + " of about " + all);
    facts.add(
        "Stored",
        String.format(
            Locale.ROOT,
            "%,d; %,d thrown away, %,d bad",
            stats.stored(),
            stats.thrownAway(),
            stats.bad()));
    facts.add("Times", DateTimes.utc(stats.earliest()) + " to " + DateTimes.utc(stats.latest()));
    String ratio = String.format(Locale.ROOT, "%.1f to 1", sample.rollupRatio());
    facts.add("Rollup", whole ? ratio : ratio + " or better");
    String segments =
        Messages.number(sample.shards()) + " in " + Messages.count(sample.intervals(), "interval");
    facts.add("Segments", whole ? segments : "about " + segments);
    text.add(facts.indented());
    if (!changes.isEmpty()) {
      text.add("").add(ChangeTable.text(changes));
    }
    return text.add("").add(TextTable.ofRows(sample.firstRows()).indented()).toString();
  }
}
