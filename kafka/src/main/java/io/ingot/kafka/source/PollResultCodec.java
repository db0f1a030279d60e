package io.ingot.kafka.source;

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
public final class PollResultCodec extends Codec<PollResult> {
  private static final long serialVersionUID = 1L;

  public PollResultCodec() {
    super(PollResult.class, 1);
  }

  @Override
  public void write(PollResult result, DataOutputView out) throws IOException {
    PartitionSplitCodec splits = new PartitionSplitCodec();
    out.writeBoolean(result instanceof PollResult.Status);
    if (result instanceof PollResult.Status status) {
      out.writeInt(status.positions().size());
      for (Map.Entry<TopicPartition, Position> entry : status.positions().entrySet()) {
        splits.write(new PartitionSplit(entry.getKey(), entry.getValue()), out);
        PartitionSplitCodec.writeNumber(status.readUpTo().get(entry.getKey()), out);
        out.writeBoolean(status.finished().contains(entry.getKey()));
      }
      out.writeLong(status.lag());
      return;
    }
    PollResult.Records records = (PollResult.Records) result;
    PartitionSplitCodec.writePartition(records.partition(), out);
    out.writeInt(records.records().size());
    for (ConsumerRecord<byte[], byte[]> record : records.records()) {
      out.writeLong(record.offset());
      out.writeLong(record.timestamp());
      writeNullable(record.key(), out);
      writeNullable(record.value(), out);
      PartitionSplitCodec.writeNumber(record.leaderEpoch().orElse(null), out);
      out.writeInt(record.headers().toArray().length);
      for (Header header : record.headers()) {
        Wire.writeText(header.key(), out);
        writeNullable(header.value(), out);
      }
    }
  }

  @Override
  public PollResult read(int writtenBy, DataInputView in) throws IOException {
    PartitionSplitCodec splits = new PartitionSplitCodec();
    if (in.readBoolean()) {
      Map<TopicPartition, Position> positions = new HashMap<>();
      Map<TopicPartition, Long> readUpTo = new HashMap<>();
      Set<TopicPartition> finished = new HashSet<>();
      for (int left = in.readInt(); left > 0; left--) {
        PartitionSplit entry = splits.read(splits.getVersion(), in);
        positions.put(entry.partition(), entry.position());
        Long time = PartitionSplitCodec.readNumber(in);
        if (time != null) {
          readUpTo.put(entry.partition(), time);
        }
        if (in.readBoolean()) {
          finished.add(entry.partition());
        }
      }
      return new PollResult.Status(positions, readUpTo, finished, in.readLong());
    }
    TopicPartition partition = PartitionSplitCodec.readPartition(in);
    int count = in.readInt();
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    while (records.size() < count) {
      ConsumerRecord<byte[], byte[]> record =
          new ConsumerRecord<>(
              partition.topic(),
              partition.partition(),
              in.readLong(),
              in.readLong(),
              TimestampType.CREATE_TIME,
              -1,
              -1,
              readNullable(in),
              readNullable(in),
              new RecordHeaders(),
              Optional.ofNullable(PartitionSplitCodec.readNumber(in)).map(Long::intValue));
      for (int left = in.readInt(); left > 0; left--) {
        record.headers().add(Wire.readText(in), readNullable(in));
      }
      records.add(record);
    }
    return new PollResult.Records(partition, records);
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
