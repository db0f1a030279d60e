package io.ingot.sink.dictionary;

/**
 * Some values of one partition, in the order of their ids: cells, compressed with zstd, somewhere
 * in a file.
 *
 * @param crc CRC-32C of the stored bytes
 */
public record Section(String file, long offset, int bytes, int plainBytes, int count, int crc) {}
