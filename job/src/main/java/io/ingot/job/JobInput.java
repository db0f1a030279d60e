package io.ingot.job;

import io.ingot.job.kafka.Positions;
import io.ingot.core.partition.SlotBlock;
import io.ingot.job.kafka.KafkaSource;
import io.ingot.job.kafka.PolledCodec;
import io.ingot.job.operator.FileParseOperator;
import io.ingot.job.operator.KafkaParseOperator;
import io.ingot.job.operator.ParseOperator;
import io.ingot.job.operator.StreamTime;
import io.ingot.job.operator.Tuning;
import io.ingot.job.parse.ReadSpec;
import io.ingot.job.source.ChunkCodec;
import io.ingot.job.source.TextFileSource;
import io.ingot.sink.storage.Location;
import io.ingot.state.Codec;
import io.ingot.state.SlotBlockCodec;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** The head of the job graph: a source and its parser. */
@FunctionalInterface
public interface JobInput {

  SingleOutputStreamOperator<SlotBlock> parse(
      StreamExecutionEnvironment env, ReadSpec spec, Tuning tuning);

  static JobInput files(List<Location.Entry> files) {
    return (env, spec, tuning) -> {
      // Enough splits for each reader that they all finish close together.
      long even = files.stream().mapToLong(Location.Entry::bytes).sum() / env.getParallelism() / 64;
      long splitBytes =
          env.getConfiguration()
              .getOptional(IngotOptions.SPLIT_SIZE)
              .map(MemorySize::getBytes)
              .orElse(Math.max(1 << 20, Math.min(128 << 20, even)));
      return chain(
          env,
          new TextFileSource(files, spec.format().layout(), splitBytes),
          new ChunkCodec(),
          new FileParseOperator(spec, tuning));
    };
  }

  /** With no rules of time, the topic is read as files are. */
  static JobInput kafka(KafkaSource source, @Nullable StreamTime time, @Nullable Positions positions) {
    return (env, spec, tuning) ->
        chain(env, source, new PolledCodec(), new KafkaParseOperator(spec, tuning, time, positions));
  }

  private static <T> SingleOutputStreamOperator<SlotBlock> chain(
      StreamExecutionEnvironment env,
      Source<T, ?, ?> source,
      Codec<T> codec,
      ParseOperator<T> parser) {
    return env.fromSource(source, WatermarkStrategy.noWatermarks(), "read", codec.typeInfo())
        .uid("read")
        .setParallelism(env.getParallelism())
        .transform("parse", new SlotBlockCodec().typeInfo(), parser)
        .uid("parse")
        .setParallelism(env.getParallelism());
  }
}
