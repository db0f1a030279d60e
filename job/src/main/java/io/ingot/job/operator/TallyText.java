package io.ingot.job.operator;

import io.ingot.core.Messages;
import io.ingot.core.Nearest;
import io.ingot.core.audit.Reject;
import io.ingot.core.audit.Tally;
import io.ingot.core.time.Bucketing;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.druid.java.util.common.DateTimes;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/** Explains a job's books to its user. */
public final class TallyText {
  private static final int INTERVALS_SHOWN = 3;

  private TallyText() {}

  /** The parsers' warnings, and one for each field that the spec reads and no row has. */
  public static List<String> warnings(Tally tally) {
    List<String> warnings = new ArrayList<>(tally.warnings());
    for (String name : unmatched(tally)) {
      warnings.add(
          "no row has the field "
              + Messages.quote(name)
              + Nearest.hint("field in the input", name, tally.seenFields()));
    }
    return warnings;
  }

  /** The fields that the spec reads and no row has. */
  public static List<String> unmatched(Tally tally) {
    return tally.wantedFields().stream()
        .filter(name -> !tally.seenFields().contains(name) && !tally.seenFields().isEmpty())
        .toList();
  }

  public static String noRowSurvived(Tally tally, Bucketing bucketing, @Nullable Reject example) {
    List<String> lines = new ArrayList<>();
    lines.add("no row is left to store: " + Messages.count(tally.read(), "row") + " read");
    long outside = tally.count(Tally.Outcome.OUTSIDE_INTERVALS);
    if (outside > 0) {
      lines.add(
          Messages.number(outside)
              + " outside the intervals "
              + bucketing.intervals().stream()
                  .limit(INTERVALS_SHOWN)
                  .map(Interval::toString)
                  .collect(Collectors.joining(", "))
              + (bucketing.intervals().size() > INTERVALS_SHOWN ? ", ..." : ""));
    }
    if (tally.count(Tally.Outcome.FILTERED) > 0) {
      lines.add(
          Messages.number(tally.count(Tally.Outcome.FILTERED))
              + " removed by the transformSpec's filter");
    }
    if (tally.bad() > 0) {
      lines.add(
          Messages.number(tally.bad())
              + " unparseable"
              + (example == null ? "" : ", such as " + example.describe()));
    }
    if (tally.earliest() <= tally.latest()) {
      lines.add(
          "their times run from "
              + DateTimes.utc(tally.earliest())
              + " to "
              + DateTimes.utc(tally.latest()));
    }
    lines.addAll(warnings(tally));
    return String.join("\n  ", lines);
  }
}
