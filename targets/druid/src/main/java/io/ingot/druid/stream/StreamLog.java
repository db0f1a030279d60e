package io.ingot.druid.stream;

import io.ingot.druid.record.CommitRecord;
import io.ingot.druid.record.Receipt;
import io.ingot.druid.record.SegmentPaths;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.StoredJson;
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
 * The commits of the streams that have fed a datasource, numbered from 1 without gaps.
 *
 * <pre>
 * _stream/KEY.json               a stream with this key writes here
 * _stream/NUMBER/commit-ID.json  a CommitRecord, written before Druid hears of it
 * _stream/NUMBER/receipt.json    a Receipt
 * </pre>
 *
 * A record is written only for a checkpoint that is complete. So state that has not got as far as
 * the last record is older than what was published, and must not be replayed.
 *
 * @param folder the datasource's folder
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
  List<String> ids(long sequence) throws IOException {
    return entry(sequence).list(name -> name.matches("commit-\\w+\\.json")).stream()
        .map(file -> file.location().name().replaceAll("commit-|\\.json", ""))
        .toList();
  }

  List<CommitRecord> records(long sequence) throws IOException {
    List<CommitRecord> records = new ArrayList<>();
    for (String id : ids(sequence)) {
      records.add(
          StoredJson.read(
              entry(sequence).child("commit-" + id + ".json"), "commit", CommitRecord.class));
    }
    return records;
  }

  /** Takes a number for a commit, and returns false if another commit has it. */
  boolean claim(long sequence, CommitRecord record) throws IOException {
    Location file = entry(sequence).child("commit-" + record.id() + ".json");
    List<String> before = ids(sequence);
    if (!before.isEmpty()) {
      return before.equals(List.of(record.id()));
    }
    StoredJson.write(file, "commit", record);
    boolean alone = ids(sequence).size() == 1;
    if (!alone) {
      file.delete();
    }
    return alone;
  }

  /** Null until the commit has landed. */
  public @Nullable Receipt receipt(long sequence) throws IOException {
    Location file = entry(sequence).child("receipt.json");
    return file.entry() == null ? null : StoredJson.read(file, "receipt", Receipt.class);
  }

  void add(long sequence, Receipt receipt) throws IOException {
    StoredJson.write(entry(sequence).child("receipt.json"), "receipt", receipt);
  }

  private Location entry(long sequence) {
    return root().child(String.format(Locale.ROOT, "%012d", sequence));
  }

  private Location root() {
    return folder.child(SegmentPaths.STREAM);
  }
}
