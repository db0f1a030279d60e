package io.ingot.sink.commit;

import io.ingot.io.retry.Backoff;
import java.io.IOException;
import java.util.List;

/**
 * The replacing commit that takes a run back.
 *
 * @param intent rests on what the table held when the plan was made, so that the commit is refused
 *     if anything has arrived since
 * @param files copies the files that the commit lists
 * @param kept how many segments that were appended after the run it carries over
 */
public record UndoPlan(Intent intent, Backoff.Call<List<StagedFile>> files, int kept) {
  /** Works out the undo of a run for one type of target, and changes nothing. */
  @FunctionalInterface
  public interface Planner {
    /** The key names the undo's own run, and is part of its files' names. */
    UndoPlan plan(CommitProtocol protocol, History history, History.Run run, String key)
        throws IOException;
  }
}
