package io.ingot.sink.dictionary;

import java.util.List;

/**
 * What one task has added to a partition. The sections before let the committer see that nobody
 * else has.
 */
public record DictionaryDelta(
    int dictionary, int partition, List<Section> before, List<Section> after) {}
