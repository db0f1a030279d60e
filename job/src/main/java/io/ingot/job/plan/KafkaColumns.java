package io.ingot.job.plan;

import io.ingot.input.format.MessageFormat;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The fields that the input format {@code kafka} takes from around a record's value. A field of the
 * value with the same name wins.
 *
 * @param partition null if the spec does not name it
 * @param offset likewise
 * @param headerPrefix null to read no headers
 * @param keyFormat null to read no key; else the key is the first field that it finds
 */
public record KafkaColumns(
    String timestamp,
    String topic,
    @Nullable String partition,
    @Nullable String offset,
    String key,
    @Nullable String headerPrefix,
    String headerEncoding,
    @Nullable MessageFormat keyFormat)
    implements Serializable {}
