package io.ingot.core.commit;

import io.ingot.core.partition.Shard;

/**
 * A finished file that waits for its commit.
 *
 * @param events how many input rows its rows stand for
 * @param details what else the target needs to publish it, in the target's own form
 */
public record SegmentFile(
    Shard shard, String uri, long bytes, long rows, long events, String details) {}
