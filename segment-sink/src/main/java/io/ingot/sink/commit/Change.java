package io.ingot.sink.commit;

import io.ingot.core.Messages;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a replacement does to one interval that holds rows. Events are the input rows that stored
 * rows stand for, so a change of rollup does not change them.
 *
 * @param eventsBefore a lower bound where only the stored rows are known
 * @param lostColumns those that the old segments have and the new ones lack
 * @param reindexed whether the job has read all that it replaces here
 * @param uncounted why the figures for the old data leave out a segment, or null if they are whole
 */
public record Change(
    String interval,
    long rowsBefore,
    long eventsBefore,
    long rowsAfter,
    long eventsAfter,
    List<String> lostColumns,
    boolean reindexed,
    @Nullable String uncounted) {
  private static final int MIN_GUARDED_EVENTS = 1_000;
  private static final int MAX_SHOWN = 10;

  private boolean mayLoseTooMuch() {
    return !reindexed
        && (uncounted != null
            || (eventsBefore >= MIN_GUARDED_EVENTS && 3 * eventsAfter < 2 * eventsBefore));
  }

  private String describe() {
    return interval
        + (uncounted == null
            ? " has " + Messages.count(eventsBefore, "event") + ", and would have "
            : " would have ")
        + Messages.number(eventsAfter)
        + (uncounted == null ? "" : ", and its present events cannot be counted: " + uncounted);
  }

  /** Why a replacement with these changes needs the user's consent, if it does. */
  public static Optional<String> refusal(String table, List<Change> changes) {
    List<Change> shrunk = changes.stream().filter(Change::mayLoseTooMuch).toList();
    if (shrunk.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        Messages.count(shrunk.size(), "interval")
            + " of "
            + Messages.quote(table)
            + (shrunk.stream().allMatch(change -> change.uncounted == null) ? " would" : " could")
            + " lose over a third of the events:"
            + shrunk.stream()
                .limit(MAX_SHOWN)
                .map(change -> "\n    " + change.describe())
                .collect(Collectors.joining())
            + (shrunk.size() > MAX_SHOWN
                ? "\n    and " + Messages.number(shrunk.size() - MAX_SHOWN) + " more"
                : "")
            + "\n  Check the spec's dataSource, intervals and input.");
  }
}
