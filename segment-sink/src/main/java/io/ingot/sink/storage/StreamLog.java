package io.ingot.sink.storage;

import io.ingot.core.IngotException;
import java.io.IOException;
import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The commits of the streams that have fed a table, numbered from 1 without gaps.
 *
 * <pre>
 * _stream/KEY.json               a stream with this key writes here
 * _stream/NUMBER/commit-ID.json  a commit's files, written before the target hears of them
 * _stream/NUMBER/receipt.json    what landed
 * </pre>
 *
 * A record is written only for a checkpoint that is complete. So state that has not got as far as
 * the last record is older than what was published, and must not be replayed.
 *
 * @param folder the table's folder
 */
public record StreamLog(Location folder) implements Serializable {

  /** The number of the last commit, or 0. */
  public long head() throws IOException {
    List<Location.Entry> numbers = new ArrayList<>(root().list(name -> name.matches("\\d{12}")));
    Collections.reverse(numbers);
    for (Location.Entry number : numbers) {
      long sequence = Long.parseLong(number.location().name());
      if (!ids(sequence).isEmpty()) {
        return sequence;
      }
    }
    return 0;
  }

  public void register(String key) throws IOException {
    StoredJson.write(
        root().child(key + ".json"), "stream", Map.of("started", Instant.now().toString()));
  }

  public boolean knows(String key) throws IOException {
    return root().child(key + ".json").entry() != null;
  }

  /**
   * The ids recorded under a number. There is more than one only while two jobs find out about each
   * other.
   */
  public List<String> ids(long sequence) throws IOException {
    return entry(sequence).list(name -> name.matches("commit-\\w+\\.json")).stream()
        .map(file -> file.location().name().replaceAll("commit-|\\.json", ""))
        .toList();
  }

  public <T> List<T> records(long sequence, Class<T> type) throws IOException {
    List<T> records = new ArrayList<>();
    for (String id : ids(sequence)) {
      records.add(StoredJson.read(entry(sequence).child("commit-" + id + ".json"), "commit", type));
    }
    return records;
  }

  /** Takes a number for a commit, or keeps it. It fails if another commit has it. */
  public void claim(long number, String id, Object record) throws IOException {
    if (number > 1 && ids(number - 1).isEmpty()) {
      throw new IngotException(
          folder()
              + " lacks commit "
              + (number - 1)
              + " of this stream; restore its _stream folder, or start with an empty --state and --start-offsets FILE");
    }
    Location file = entry(number).child("commit-" + id + ".json");
    boolean fresh = ids(number).isEmpty();
    if (fresh) {
      StoredJson.create(file, "commit", record);
    }
    if (!ids(number).equals(List.of(id))) {
      if (fresh) {
        file.delete();
      }
      throw stateIsOlder(number - 1, number);
    }
  }

  /** Fails if commits were made after the last that some state knows of. */
  public void checkNotPast(long inState) throws IOException {
    long head = head();
    if (head > inState) {
      throw stateIsOlder(inState, head);
    }
  }

  private static IngotException stateIsOlder(long inState, long published) {
    return new IngotException(
        "this state has got as far as commit "
            + inState
            + ", but commit "
            + published
            + " has been made, so going on would count rows twice."
            + " Either the state is an old copy, or a second job feeds this datasource. Use the latest state, and after flink stop its savepoint; if it is lost,"
            + " start with an empty --state and --start-offsets FILE, and repair the overlap with --reprocess");
  }

  /** Says that a stream that was to end has published everything, if anyone wants to know. */
  public static void markFinished(@Nullable Location file, long lastCommit) throws IOException {
    if (file != null && file.entry() == null) {
      StoredJson.create(file, "finished", lastCommit);
    }
  }

  /** Null until the commit has landed. */
  public <T> @Nullable T receipt(long sequence, Class<T> type) throws IOException {
    Location file = entry(sequence).child("receipt.json");
    return file.entry() == null ? null : StoredJson.read(file, "receipt", type);
  }

  public void add(long sequence, Object receipt) throws IOException {
    StoredJson.write(entry(sequence).child("receipt.json"), "receipt", receipt);
  }

  private Location entry(long sequence) {
    return root().child(String.format(Locale.ROOT, "%012d", sequence));
  }

  private Location root() {
    return folder.child(SegmentPaths.STREAM);
  }
}
