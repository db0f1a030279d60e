package io.ingot.job.operator;

import static java.util.Objects.requireNonNull;

import io.ingot.job.kafka.Polled;
import io.ingot.job.kafka.Position;
import io.ingot.job.kafka.Positions;
import io.ingot.job.message.KafkaRecords;
import io.ingot.job.parse.ReadSpec;
import io.ingot.job.parse.Records;
import io.ingot.job.parse.RowReader;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.accumulators.LongMinimum;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Parses Kafka's records. */
public final class KafkaParseOperator
    extends ParseOperator<Polled, ConsumerRecord<byte[], byte[]>> {
  /** The accumulator that counts the records read. */
  public static final String RECORDS_READ = "ingot.records-read";

  /** The accumulator that holds the records that wait in Kafka. */
  public static final String LAG = "ingot.lag";

  /** The accumulator that holds the watermark. */
  public static final String WATERMARK = "ingot.watermark";

  private static final long serialVersionUID = 1L;

  private final @Nullable Positions stoppedAt;

  /** The positions, once the reader has told them. */
  private transient @Nullable Map<TopicPartition, Position> positions;

  private transient LongMinimum shownWatermark;

  /** Without rules of time, it reads a topic as it would files. */
  public KafkaParseOperator(
      ReadSpec spec, Tuning tuning, @Nullable StreamTime rules, @Nullable Positions stoppedAt) {
    super(spec, tuning, rules);
    this.stoppedAt = stoppedAt;
  }

  @Override
  public void open() throws Exception {
    super.open();
    shownWatermark = new LongMinimum();
    getRuntimeContext().addAccumulator(WATERMARK, shownWatermark);
  }

  @Override
  Records<ConsumerRecord<byte[], byte[]>> open(ReadSpec spec, RowReader.Output rows) {
    return new KafkaRecords(spec, rows);
  }

  @Override
  void read(Polled polled) throws Exception {
    StreamClock clock = clock();
    if (polled instanceof Polled.Records records) {
      if (clock != null) {
        clock.begin(records.partition());
      }
      records.records().forEach(this::readRecord);
      if (positions != null && !records.records().isEmpty()) {
        ConsumerRecord<byte[], byte[]> last = records.records().get(records.records().size() - 1);
        positions.computeIfPresent(
            records.partition(), (partition, at) -> at.at(last.offset() + 1, last.leaderEpoch()));
      }
      getRuntimeContext().getLongCounter(RECORDS_READ).add((long) records.records().size());
    } else if (clock != null) {
      Polled.Status status = (Polled.Status) polled;
      positions = new HashMap<>(status.positions());
      advance(status);
      shownWatermark.resetLocal();
      shownWatermark.add(clock.watermark());
      getRuntimeContext().getLongCounter(LAG).resetLocal();
      getRuntimeContext().getLongCounter(LAG).add(status.lag());
    }
  }

  /** Here and not in the reader, which never learns of {@code flink stop --drain}. */
  @Override
  public void finish() throws Exception {
    if (stoppedAt != null) {
      stoppedAt.write(
          requireNonNull(positions, "the job was drained before it had started to read"));
    }
    super.finish();
  }
}
