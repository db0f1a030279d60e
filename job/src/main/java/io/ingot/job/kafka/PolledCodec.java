package io.ingot.job.kafka;

import io.ingot.state.Codec;
import io.ingot.state.Wire;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/** Records go to a chained parser, so this runs only where chaining is switched off. */
public final class PolledCodec extends Codec<Polled> {
  private static final long serialVersionUID = 1L;

  public PolledCodec() {
    super(Polled.class, 1);
  }

  @Override
  public void write(Polled polled, DataOutputView out) throws IOException {
    PartitionSplitCodec splits = new PartitionSplitCodec();
    out.writeBoolean(polled instanceof Polled.Status);
    if (polled instanceof Polled.Status status) {
      out.writeInt(status.positions().size());
      for (Map.Entry<TopicPartition, Long> entry : status.positions().entrySet()) {
        splits.write(new PartitionSplit(entry.getKey(), entry.getValue()), out);
        out.writeLong(status.readUpTo().getOrDefault(entry.getKey(), Long.MIN_VALUE));
        out.writeBoolean(status.finished().contains(entry.getKey()));
      }
      out.writeLong(status.lag());
      return;
    }
    Polled.Records records = (Polled.Records) polled;
    splits.write(new PartitionSplit(records.partition(), records.records().size()), out);
    for (ConsumerRecord<byte[], byte[]> record : records.records()) {
      out.writeLong(record.offset());
      out.writeLong(record.timestamp());
      writeNullable(record.key(), out);
      writeNullable(record.value(), out);
      out.writeInt(record.headers().toArray().length);
      for (Header header : record.headers()) {
        Wire.writeText(header.key(), out);
        writeNullable(header.value(), out);
      }
    }
  }

  @Override
  public Polled read(int writtenBy, DataInputView in) throws IOException {
    PartitionSplitCodec splits = new PartitionSplitCodec();
    if (in.readBoolean()) {
      Map<TopicPartition, Long> positions = new HashMap<>();
      Map<TopicPartition, Long> readUpTo = new HashMap<>();
      Set<TopicPartition> finished = new HashSet<>();
      for (int left = in.readInt(); left > 0; left--) {
        PartitionSplit entry = splits.read(writtenBy, in);
        positions.put(entry.partition(), entry.offset());
        readUpTo.put(entry.partition(), in.readLong());
        if (in.readBoolean()) {
          finished.add(entry.partition());
        }
      }
      return new Polled.Status(positions, readUpTo, finished, in.readLong());
    }
    PartitionSplit counted = splits.read(writtenBy, in);
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    while (records.size() < counted.offset()) {
      ConsumerRecord<byte[], byte[]> record =
          new ConsumerRecord<>(
              counted.partition().topic(),
              counted.partition().partition(),
              in.readLong(),
              in.readLong(),
              TimestampType.CREATE_TIME,
              -1,
              -1,
              readNullable(in),
              readNullable(in),
              new RecordHeaders(),
              Optional.empty());
      for (int left = in.readInt(); left > 0; left--) {
        record.headers().add(Wire.readText(in), readNullable(in));
      }
      records.add(record);
    }
    return new Polled.Records(counted.partition(), records);
  }

  private static void writeNullable(byte @Nullable [] bytes, DataOutputView out)
      throws IOException {
    out.writeBoolean(bytes != null);
    if (bytes != null) {
      Wire.writeBytes(bytes, out);
    }
  }

  private static byte @Nullable [] readNullable(DataInputView in) throws IOException {
    return in.readBoolean() ? Wire.readBytes(in) : null;
  }
}
