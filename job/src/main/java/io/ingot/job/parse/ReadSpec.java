package io.ingot.job.parse;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.audit.Reject;
import io.ingot.core.field.Lookups;
import io.ingot.core.partition.Partitioning;
import io.ingot.core.schema.Schema;
import io.ingot.core.time.Bucketing;
import io.ingot.core.time.TimeColumn;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that it takes to turn records into binary rows.
 *
 * @param kafkaColumns null unless fields come from around a Kafka record's value
 * @param transforms expressions by the name of the field that they make
 * @param filter Druid's JSON, or null to keep every row
 * @param maxBadRows how many bad rows the whole job tolerates
 */
public record ReadSpec(
    InputFormat format,
    @Nullable KafkaColumns kafkaColumns,
    TimeColumn timeColumn,
    Map<String, String> transforms,
    @Nullable String filter,
    Lookups lookups,
    Schema schema,
    Bucketing bucketing,
    Partitioning partitioning,
    long maxBadRows)
    implements Serializable {

  /** The same rows, from records of another kind. */
  public ReadSpec reading(InputFormat other, TimeColumn time) {
    return new ReadSpec(
        other,
        kafkaColumns,
        time,
        transforms,
        filter,
        lookups,
        schema,
        bucketing,
        partitioning,
        maxBadRows);
  }

  public ReadSpec within(Bucketing other) {
    return new ReadSpec(
        format,
        kafkaColumns,
        timeColumn,
        transforms,
        filter,
        lookups,
        schema,
        other,
        partitioning,
        maxBadRows);
  }

  public ReadSpec placedBy(Partitioning other) {
    return new ReadSpec(
        format,
        kafkaColumns,
        timeColumn,
        transforms,
        filter,
        lookups,
        schema,
        bucketing,
        other,
        maxBadRows);
  }

  public ReadSpec tolerating(long badRows) {
    return new ReadSpec(
        format,
        kafkaColumns,
        timeColumn,
        transforms,
        filter,
        lookups,
        schema,
        bucketing,
        partitioning,
        badRows);
  }

  /** The error for one bad row too many. */
  public IngotException tooManyBadRows(long count, Reject example) {
    return new IngotException(
        example.describe()
            + "\n  the row: "
            + Messages.quote(example.row())
            + "\n  "
            + (maxBadRows == 0
                ? "The spec allows no bad rows"
                : "That makes "
                    + Messages.count(count, "bad row")
                    + ", and maxParseExceptions allows "
                    + maxBadRows)
            + ". To set them aside in a rejects file and go on, set tuningConfig."
            + (maxBadRows == 0 ? "ignoreInvalidRows or " : "")
            + "maxParseExceptions"
            + (maxBadRows == 0 ? "." : " higher."));
  }
}
