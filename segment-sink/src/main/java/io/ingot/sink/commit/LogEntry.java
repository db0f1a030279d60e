package io.ingot.sink.commit;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the log holds, at one moment, on one run of a batch or on one commit of a stream.
 *
 * @param name a {@link RunId}, or a stream's commit number in twelve digits
 * @param start who started the run; null for a stream, or if the run died before it said so
 * @param ended whether the run has said that it writes nothing more
 * @param abandoned whether the cleaner is deleting the run's files, so that it must not commit
 * @param records several if the job failed over and built its files again. At most one lands
 * @param receipts at most one for each target
 */
public record LogEntry(
    String name,
    @Nullable RunStart start,
    boolean ended,
    boolean abandoned,
    List<CommitRecord> records,
    List<Receipt> receipts) {
  static boolean namesStreamCommit(String name) {
    return name.length() == 12 && name.chars().allMatch(Character::isDigit);
  }

  public boolean ofStream() {
    return namesStreamCommit(name);
  }

  /** The number of a stream's commit. */
  public long sequence() {
    return Long.parseLong(name);
  }

  public RunId run() {
    return new RunId(name);
  }

  /** Whether it is a run that told no server, so that writing a record committed its files. */
  public boolean commitsInStorage() {
    return start != null && start.target().equals(Publisher.STORAGE);
  }

  Optional<Receipt> receiptFrom(String target) {
    return receipts.stream().filter(receipt -> receipt.target().equals(target)).findFirst();
  }

  public List<Receipt> receiptsOf(CommitRecord record) {
    String id = record.id();
    return receipts.stream().filter(receipt -> receipt.commit().equals(id)).toList();
  }

  /** Each receipt with its record, oldest first. */
  public List<Outcome> outcomes() {
    return records.stream()
        .flatMap(
            record ->
                receiptsOf(record).stream()
                    .map(receipt -> new Outcome(name, record, receipt, true)))
        .sorted(Comparator.comparingLong(outcome -> outcome.receipt().millis()))
        .toList();
  }

  /** False if the run has ended, its process is known to have died, or it is older than an age. */
  boolean mayBeRunning(@Nullable Duration presumedDead) {
    return !ended
        && (start == null || !start.processHasDied())
        && (presumedDead == null || run().started().plus(presumedDead).isAfter(Instant.now()));
  }

  /** Adds what was folded away earlier. Nothing is doubled if a fold was cut short. */
  LogEntry merge(LogEntry folded) {
    return new LogEntry(
        name,
        start == null ? folded.start : start,
        ended || folded.ended,
        abandoned || folded.abandoned,
        union(records, folded.records, CommitRecord::id),
        union(folded.receipts, receipts, Receipt::target));
  }

  private static <T> List<T> union(List<T> preferred, List<T> others, Function<T, String> key) {
    Map<String, T> all = new TreeMap<>();
    Stream.concat(preferred.stream(), others.stream())
        .forEach(item -> all.putIfAbsent(key.apply(item), item));
    return List.copyOf(all.values());
  }
}
