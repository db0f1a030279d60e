package io.ingot.job.spec;

import io.ingot.druid.DruidSettings;
import io.ingot.job.source.InputSpec;
import io.ingot.druid.record.Intent;
import java.util.List;
import io.ingot.job.parse.ReadSpec;
/**
 * A spec, read and checked.
 *
 * @param identity the parts that say which rows it makes, as text
 */
public record JobSpec(ReadSpec read, DruidSettings druid, List<InputSpec> inputs, Intent intent, Destination destination, String identity) {}
