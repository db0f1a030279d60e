package io.ingot.druid.record;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run means to do with its files.
 *
 * @param append whether they add to their intervals; else they replace them
 * @param again whether they are appended although the same job has been before
 * @param version the version that the spec fixes, if any
 * @param segmentGranularity Druid's JSON, or null if the intervals are arbitrary
 * @param dropIntervals what is emptied where the files do not replace it
 */
public record Intent(
    boolean append,
    boolean again,
    @Nullable String version,
    @Nullable String segmentGranularity,
    List<String> dropIntervals)
    implements Serializable {}
