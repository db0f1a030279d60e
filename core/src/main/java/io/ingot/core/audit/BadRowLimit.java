package io.ingot.core.audit;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import java.io.Serializable;

/**
 * How many bad rows a job tolerates.
 *
 * @param limitsShare whether {@link #MAX_PERCENT} applies, because the spec sets no limit itself
 */
public record BadRowLimit(long maxRows, boolean limitsShare) implements Serializable {
  public static final int MAX_PERCENT = 1;
  public static final BadRowLimit DEFAULT = new BadRowLimit(Long.MAX_VALUE, true);
  public static final BadRowLimit ANY = of(Long.MAX_VALUE);

  public static BadRowLimit of(long maxRows) {
    return new BadRowLimit(maxRows, false);
  }

  /** Fails on one bad row too many. */
  public void check(long badRows, Reject example) {
    if (badRows <= maxRows) {
      return;
    }
    throw new IngotException(
        example.describeWithRow()
            + "\n  "
            + (maxRows == 0
                ? "The spec allows no bad rows. To set them aside in a rejects file and go on, set tuningConfig.ignoreInvalidRows or maxParseExceptions."
                : "That makes "
                    + Messages.count(badRows, "bad row")
                    + ", and maxParseExceptions allows "
                    + maxRows
                    + ". To set them aside in a rejects file and go on, set tuningConfig.maxParseExceptions higher."));
  }

  boolean isShareExceeded(InputStats stats) {
    return limitsShare && stats.bad() * 100 > stats.read() * MAX_PERCENT;
  }
}
