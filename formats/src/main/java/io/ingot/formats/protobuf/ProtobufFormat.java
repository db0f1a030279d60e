package io.ingot.formats.protobuf;

import io.ingot.formats.registry.RegistrySettings;
import io.ingot.input.format.MessageFormat;
import io.ingot.input.format.RecordParser;
import io.ingot.input.row.FlattenSpec;
import io.ingot.input.row.InputFields;
import org.jspecify.annotations.Nullable;

/**
 * Protobuf messages.
 *
 * @param descriptors a FileDescriptorSet, unless a registry has them
 * @param messageType null for the set's first
 */
record ProtobufFormat(
    FlattenSpec flatten,
    byte[] descriptors,
    @Nullable String messageType,
    @Nullable RegistrySettings registry)
    implements MessageFormat {
  @Override
  public RecordParser parser(InputFields fields, boolean skipsEmptyRows) {
    return new ProtobufMessages(this, fields);
  }

  @Override
  public boolean isText() {
    return false;
  }
}
