package io.ingot.job.source;

import java.io.Serializable;

/**
 * What a reader must know of a text format to cut its files into records.
 *
 * @param skipRows records to pass over at the start of each file
 * @param hasHeader whether the next record that is not blank names the columns
 */
public record FileLayout(Framing framing, int skipRows, boolean hasHeader) implements Serializable {
  public static final FileLayout LINES = new FileLayout(Framing.LINES, 0, false);
}
