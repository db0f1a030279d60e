package io.ingot.unique;

import java.nio.ByteBuffer;
import org.apache.druid.data.input.InputRow;
import org.apache.druid.segment.data.ObjectStrategy;
import org.apache.druid.segment.serde.ComplexMetricExtractor;
import org.apache.druid.segment.serde.ComplexMetricSerde;
import org.apache.druid.segment.serde.ComplexMetrics;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes {@code unique} columns. A row is a portable Roaring bitmap, or no bytes for no
 * ids.
 */
public final class UniqueSerde extends ComplexMetricSerde {
  /** Makes the column type known in this JVM. */
  public static void register() {
    ComplexMetrics.registerSerde(UniqueAggregatorFactory.TYPE_NAME, new UniqueSerde());
  }

  @Override
  public String getTypeName() {
    return UniqueAggregatorFactory.TYPE_NAME;
  }

  @Override
  public ComplexMetricExtractor<IdSet> getExtractor() {
    return new ComplexMetricExtractor<>() {
      @Override
      public Class<IdSet> extractedClass() {
        return IdSet.class;
      }

      @Override
      public IdSet extractValue(InputRow row, String column) {
        return IdSet.from(row.getRaw(column));
      }
    };
  }

  @Override
  public ObjectStrategy<IdSet> getObjectStrategy() {
    return new ObjectStrategy<>() {
      @Override
      public Class<IdSet> getClazz() {
        return IdSet.class;
      }

      @Override
      public IdSet fromByteBuffer(ByteBuffer buffer, int length) {
        return IdSet.of(buffer.slice().limit(length));
      }

      @Override
      public IdSet fromByteBufferSafe(ByteBuffer buffer, int length) {
        return IdSet.from(fromByteBuffer(buffer, length).toBytes());
      }

      @Override
      public byte[] toBytes(@Nullable IdSet value) {
        return IdSet.from(value).toBytes();
      }

      @Override
      public int compare(@Nullable IdSet left, @Nullable IdSet right) {
        return UniqueAggregatorFactory.BY_COUNT.compare(left, right);
      }
    };
  }
}
