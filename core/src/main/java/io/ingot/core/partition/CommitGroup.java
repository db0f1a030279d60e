package io.ingot.core.partition;

/**
 * The windows that one watermark closed. They commit together, once their files hold every event.
 * Files have one watermark, at their end, so a batch job has one group.
 *
 * @param events how many input rows the parsers sent into these windows
 */
public record CommitGroup(long watermark, long events) {}
