package io.ingot.cli.report;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.cli.sample.Sample;
import io.ingot.core.DruidJson;
import io.ingot.core.Messages;
import io.ingot.core.audit.InputCheck;
import io.ingot.core.audit.InputStats;
import io.ingot.job.operator.RowCounters;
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

  public void fail(String message) {
    error = message;
  }

  public void print(Console console) {
    warnings.forEach(warning -> console.warn(spec + ": " + warning));
    if (error != null) {
      console.err().println("error: " + (error.contains(spec) ? "" : spec + ": ") + error);
    }
    console.out().println(console.outIsTerminal() ? text() : json());
  }

  private ObjectNode json() {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("spec", spec)
            .put("ok", error == null)
            .put("error", error);
    warnings.forEach(json.putArray("warnings")::add);
    if (sample != null) {
      InputStats stats = sample.stats();
      json.setAll(RowCounters.of(stats, List.of()).toJson());
      json.put("wholeInput", sample.isWhole())
          .put("estimatedRows", estimatedRows(sample))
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

  private static long estimatedRows(Sample sample) {
    return Math.round((double) sample.stats().read() * sample.scale());
  }

  private String text() {
    StringJoiner text =
        new StringJoiner("\n", "", "\n").add(spec + (error == null ? ": ok" : ": FAILS"));
    if (sample == null || sample.stats().stored() == 0) {
      return text.toString();
    }
    InputStats stats = sample.stats();
    boolean whole = sample.isWhole();
    TextTable facts =
        new TextTable()
            .add(
                "Read",
                whole
                    ? "all " + Messages.count(stats.read(), "row")
                    : Messages.number(stats.read())
                        + " of about "
                        + Messages.count(estimatedRows(sample), "row"))
            .add(
                "Stored",
                Messages.number(stats.stored())
                    + "; "
                    + Messages.number(stats.thrownAway())
                    + " thrown away, "
                    + Messages.number(stats.bad())
                    + " bad")
            .add("Times", DateTimes.utc(stats.earliest()) + " to " + DateTimes.utc(stats.latest()))
            .add(
                "Rollup",
                String.format(
                    Locale.ROOT, "%.1f to 1%s", sample.rollupRatio(), whole ? "" : " or better"))
            .add(
                "Segments",
                (whole ? "" : "about ")
                    + Messages.number(sample.shards())
                    + " in "
                    + Messages.count(sample.intervals(), "interval"));
    return text.add(facts.indented())
        .add("")
        .add(TextTable.ofRows(sample.firstRows()).indented())
        .toString();
  }
}
