package io.ingot.job.spec;

import io.ingot.druid.DruidSettings;
import io.ingot.druid.record.Intent;
import io.ingot.job.parse.ReadSpec;
import io.ingot.job.source.InputSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A spec, read and checked.
 *
 * @param stream null unless it is a Kafka supervisor's, which has no {@code inputs}
 * @param identity the parts that say which rows it makes, as text
 */
public record JobSpec(
    ReadSpec read,
    DruidSettings druid,
    List<InputSpec> inputs,
    @Nullable StreamSpec stream,
    Intent intent,
    Destination destination,
    String identity) {}
