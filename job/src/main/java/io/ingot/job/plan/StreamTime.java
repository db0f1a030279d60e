package io.ingot.job.plan;

/**
 * A stream's rules of time, all in milliseconds.
 *
 * @param period how much event time a window takes in, at most
 * @param splitsQueryBuckets whether a window may be shorter than the query granularity
 * @param lateness how far the watermark stays behind the newest rows
 * @param notBefore rows before this instant are thrown away
 * @param maxBehind rows further than this behind the wall clock are thrown away
 * @param maxAhead likewise, ahead of it
 */
public record StreamTime(
    long period,
    boolean splitsQueryBuckets,
    long lateness,
    long notBefore,
    long maxBehind,
    long maxAhead)
    implements EventTime {
  /** For a limit that the spec does not set. It leaves room to add any real time. */
  public static final long NO_LIMIT = Long.MAX_VALUE / 4;
}
