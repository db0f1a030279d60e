package io.ingot.kafka.source;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * A consumer's deserializer of keys and values, which is the one place that sees inside a poll.
 *
 * <p>It bounds the poll in bytes, as Kafka's own limits count records or compressed bytes. When a
 * deserializer throws, the consumer returns the records that it has, and starts the next poll with
 * the refused one.
 *
 * <p>It also notes each update of the consumer's metadata, after which a name may stand for another
 * topic. The consumer would read on in that one at the old offset.
 */
final class PollGuard implements Deserializer<byte[]>, ClusterResourceListener {
  static final int MAX_POLL_BYTES = 8 << 20;

  private static final int HEADER_OVERHEAD = 128;

  private final AtomicBoolean metadataUpdated = new AtomicBoolean();
  private long bytes;

  /** A key and its value share their headers, which tells where a record starts. */
  private @Nullable Headers current;

  void beginPoll() {
    bytes = 0;
  }

  /** How much the last poll returned. */
  long bytes() {
    return bytes;
  }

  /** Whether the metadata was updated since the last call. */
  boolean takeMetadataUpdate() {
    return metadataUpdated.getAndSet(false);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public byte[] deserialize(String topic, Headers headers, ByteBuffer data) {
    if (headers != current) {
      if (bytes >= MAX_POLL_BYTES) {
        throw new SerializationException("this poll is full, so the record waits for the next");
      }
      current = headers;
      for (Header header : headers.toArray()) {
        byte[] value = header.value();
        bytes += HEADER_OVERHEAD + header.key().length() + (value == null ? 0 : value.length);
      }
    }
    bytes += data.remaining();
    byte[] copy = new byte[data.remaining()];
    data.get(data.position(), copy);
    return copy;
  }

  @Override
  public byte[] deserialize(String topic, byte[] data) {
    return data;
  }

  @Override
  public void onUpdate(ClusterResource cluster) {
    metadataUpdated.set(true);
  }

  @Override
  public String toString() {
    return "Ingot's limit on the bytes of a poll, which is harmless";
  }
}
