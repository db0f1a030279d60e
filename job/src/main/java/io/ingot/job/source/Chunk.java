package io.ingot.job.source;

import io.ingot.sink.storage.Location;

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
    Location file,
    long offset,
    byte[] bytes,
    int length,
    byte[] header,
    boolean oversized,
    long storedBytes) {}
