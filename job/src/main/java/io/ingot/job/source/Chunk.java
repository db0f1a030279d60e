package io.ingot.job.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ingot.core.bytes.Bytes;
import java.util.Arrays;

/**
 * Whole records from one file. The bytes are only lent: the reader fills them again.
 *
 * @param offset where the records start in the file's text
 * @param bytes from index 0: the records, the last ending in a line feed; then slack
 * @param header the file's header record, or no bytes
 * @param oversized whether this is only the start of one record that is too long to read
 * @param storedBytes about how much of the file, as it is stored, the records took
 */
public record Chunk(
    InputFile file,
    long offset,
    byte[] bytes,
    int length,
    byte[] header,
    boolean oversized,
    long storedBytes) {
  /**
   * Text that is not in a file. The rows above its records become blank lines, so that each line
   * keeps its number.
   */
  public static Chunk of(InputFile name, String text, FileLayout layout) {
    byte[] bytes = Bytes.withSlack((text + "\n").getBytes(UTF_8));
    int length = bytes.length - Bytes.SLACK;
    byte[] header = {};
    for (int at = 0, row = 0;
        at < length && (row < layout.skipRows() || (layout.hasHeader() && header.length == 0));
        row++) {
      int start = Framing.skipByteOrderMark(bytes, at);
      int end = layout.framing().recordEnd(bytes, at, length, true);
      if (row >= layout.skipRows() && !new String(bytes, start, end - start, UTF_8).isBlank()) {
        header = Arrays.copyOfRange(bytes, start, end);
      }
      for (; at < end; at++) {
        bytes[at] = bytes[at] == '\n' ? bytes[at] : (byte) ' ';
      }
    }
    return new Chunk(name, 0, bytes, length, header, false, text.length());
  }
}
