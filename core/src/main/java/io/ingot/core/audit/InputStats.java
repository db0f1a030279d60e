package io.ingot.core.audit;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** What became of the input rows. Stats of different parsers add up. */
public final class InputStats {
  /** The most field names that are kept to suggest in place of a misspelt one. */
  public static final int MAX_FIELD_NAMES = 10_000;

  /** Each row that is read ends in exactly one of these. */
  public enum Outcome {
    PROCESSED,
    /** Stored, with null for a bad value. */
    PROCESSED_WITH_ERROR,
    FILTERED,
    OUTSIDE_INTERVALS,
    UNPARSEABLE
  }

  private final long[] counts = new long[Outcome.values().length];
  private final Set<String> warnings = new TreeSet<>();
  private final Set<String> wantedFields = new TreeSet<>();
  private final Set<String> seenFields = new TreeSet<>();
  private long read;
  private long earliest = Long.MAX_VALUE;
  private long latest = Long.MIN_VALUE;

  public void addRead(long rows) {
    read += rows;
  }

  public void add(Outcome outcome, long rows) {
    counts[outcome.ordinal()] += rows;
  }

  public void addTimes(long from, long to) {
    earliest = Math.min(earliest, from);
    latest = Math.max(latest, to);
  }

  public void add(InputStats other) {
    read += other.read;
    Arrays.setAll(counts, i -> counts[i] + other.counts[i]);
    addTimes(other.earliest, other.latest);
    warnings.addAll(other.warnings);
    wantedFields.addAll(other.wantedFields);
    other.seenFields.stream()
        .filter(name -> seenFields.size() < MAX_FIELD_NAMES || wantedFields.contains(name))
        .forEach(seenFields::add);
  }

  public long read() {
    return read;
  }

  public long count(Outcome outcome) {
    return counts[outcome.ordinal()];
  }

  public long stored() {
    return count(Outcome.PROCESSED) + count(Outcome.PROCESSED_WITH_ERROR);
  }

  public long thrownAway() {
    return count(Outcome.FILTERED) + count(Outcome.OUTSIDE_INTERVALS);
  }

  /** The rows that count towards {@code maxParseExceptions}. */
  public long bad() {
    return count(Outcome.PROCESSED_WITH_ERROR) + count(Outcome.UNPARSEABLE);
  }

  /** The earliest time of any row that had one. It is after {@link #latest} if none had. */
  public long earliest() {
    return earliest;
  }

  public long latest() {
    return latest;
  }

  /** The set itself, to read or add to. */
  public Set<String> warnings() {
    return warnings;
  }

  /** The input fields that the spec reads: the set itself. */
  public Set<String> wantedFields() {
    return wantedFields;
  }

  /** The fields that some row had: the set itself. */
  public Set<String> seenFields() {
    return seenFields;
  }

  /** The fields that the spec reads and no row has. */
  public List<String> missingFields() {
    return wantedFields.stream()
        .filter(name -> !seenFields.contains(name) && !seenFields.isEmpty())
        .toList();
  }
}
