package io.ingot.input.chunk;

import io.ingot.input.file.InputFile;

/**
 * Whole records from one file, in UTF-8. The bytes are only lent: the reader fills them again.
 *
 * @param offset where the records start in the file's text
 * @param bytes from index 0: the records, then slack
 * @param oversized whether this is only the start of one record that is too long to read
 * @param lacksLineEnd whether the last record ends the file, and the reader added its line feed
 * @param storedBytes about how much of the file, as it is stored, the records took
 */
public record Chunk(
    InputFile file,
    long offset,
    byte[] bytes,
    int length,
    boolean oversized,
    boolean lacksLineEnd,
    long storedBytes) {}
