package io.ingot.druid.format;

import static java.util.Objects.requireNonNull;

import io.ingot.core.aggregate.Aggregator;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.column.SortedShard;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.druid.segment.GenericColumnSerializer;
import org.apache.druid.segment.IndexSpec;
import org.apache.druid.segment.data.CompressionStrategy;
import org.apache.druid.segment.data.ObjectStrategy;
import org.apache.druid.segment.serde.ComplexMetrics;
import org.apache.druid.segment.serde.CompressedComplexColumnSerializer;
import org.apache.druid.segment.writeout.SegmentWriteOutMedium;
import org.jspecify.annotations.Nullable;

/** Writes the columns of sketches, and of first and last values. */
record ComplexColumnWriter(ColumnOutput output, SortedShard rows, IndexSpec spec) {

  void writeSketches(String name, int metric, Aggregator.OfSketch aggregator) throws IOException {
    CompressionStrategy compression = spec.getComplexMetricCompression();
    if (compression == null
        || compression == CompressionStrategy.NONE
        || compression == CompressionStrategy.UNCOMPRESSED) {
      try (IndexedBytes sketches = new IndexedBytes(rows.scratch(), false)) {
        rows.forEachState(
            metric,
            aggregator,
            (state, from, length) -> {
              aggregator.finish(state, from, length, sketches.begin());
              sketches.end();
            });
        output.addComplex(name, aggregator.typeName(), sketches.finish());
      }
      return;
    }
    try (SegmentWriteOutMedium medium = DruidMedium.open(rows.scratch())) {
      GenericColumnSerializer<Object> writer =
          new CompressedComplexColumnSerializer<>(name, medium, spec, new AlreadyBytes());
      ByteSink sketch = new ByteSink();
      feed(
          writer,
          metric,
          aggregator,
          (state, from, length) -> {
            sketch.clear();
            aggregator.finish(state, from, length, sketch);
            return sketch.toByteArray();
          });
      output.addComplex(name, aggregator.typeName(), writer);
    }
  }

  void writeTimedValues(String name, int metric, Aggregator.OfTimedValue aggregator)
      throws IOException {
    try (SegmentWriteOutMedium medium = DruidMedium.open(rows.scratch())) {
      @SuppressWarnings("unchecked") // Druid returns the raw type
      GenericColumnSerializer<Object> writer =
          requireNonNull(ComplexMetrics.getSerdeForType(aggregator.typeName()))
              .getSerializer(medium, name, spec);
      feed(writer, metric, aggregator, aggregator::finish);
      output.addComplex(name, aggregator.typeName(), writer);
    }
  }

  @FunctionalInterface
  private interface Finisher {
    @Nullable Object finish(byte[] state, int from, int length);
  }

  private void feed(
      GenericColumnSerializer<Object> writer, int metric, Aggregator aggregator, Finisher finisher)
      throws IOException {
    writer.open();
    HeldValue held = new HeldValue();
    rows.forEachState(
        metric,
        aggregator,
        (state, from, length) -> {
          held.set(finisher.finish(state, from, length));
          writer.serialize(held);
        });
  }

  /** Sketches are finished as bytes, so Druid has nothing left to serialize. */
  private static final class AlreadyBytes implements ObjectStrategy<Object> {
    @Override
    public Class<?> getClazz() {
      return byte[].class;
    }

    @Override
    public byte[] toBytes(@Nullable Object bytes) {
      return (byte[]) requireNonNull(bytes);
    }

    @Override
    public Object fromByteBuffer(ByteBuffer buffer, int length) {
      byte[] bytes = new byte[length];
      buffer.get(bytes);
      return bytes;
    }

    @Override
    public int compare(Object left, Object right) {
      return Arrays.compareUnsigned((byte[]) left, (byte[]) right);
    }
  }
}
