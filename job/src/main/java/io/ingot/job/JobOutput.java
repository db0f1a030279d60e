package io.ingot.job;

import io.ingot.job.operator.AuditFiles;
import io.ingot.job.operator.View;
import io.ingot.sink.Target;
import io.ingot.sink.dictionary.DictionaryLock;
import java.util.List;

/**
 * Where a job's rows go.
 *
 * @param targets the base table's, then one for each view
 * @param dictionaries one for each that the schema names, in its order
 */
public record JobOutput(
    List<Target> targets, List<View> views, List<DictionaryLock> dictionaries, AuditFiles audit) {}
