package io.ingot.servers.druid;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.google.inject.Binder;
import io.ingot.unique.IdSet;
import io.ingot.unique.UniqueAggregatorFactory;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.druid.initialization.DruidModule;
import org.apache.druid.query.aggregation.VectorAggregator;
import org.apache.druid.segment.vector.VectorColumnSelectorFactory;
import org.apache.druid.segment.vector.VectorObjectSelector;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * The benchmark's peer for {@code unique}: the same, but it adds each row's bitmap to the union by
 * itself. It answers only a vectorized timeseries of one bucket.
 */
@JsonTypeName("oneAtATime")
public final class OneAtATime extends UniqueAggregatorFactory {
  @JsonCreator
  public OneAtATime(
      @JsonProperty("name") String name, @JsonProperty("fieldName") String fieldName) {
    super(name, fieldName, null);
  }

  @Override
  public VectorAggregator factorizeVector(VectorColumnSelectorFactory columns) {
    VectorObjectSelector column = columns.makeObjectSelector(getFieldName());
    MutableRoaringBitmap union = new MutableRoaringBitmap();
    return new VectorAggregator() {
      @Override
      public void init(ByteBuffer buffer, int position) {
        union.clear();
      }

      @Override
      public void aggregate(ByteBuffer buffer, int position, int firstRow, int endRow) {
        Object[] values = column.getObjectVector();
        for (int row = firstRow; row < endRow; row++) {
          union.or(new ImmutableRoaringBitmap(((IdSet) values[row]).bitmap()));
        }
      }

      @Override
      public void aggregate(ByteBuffer buffer, int count, int[] positions, int[] rows, int offset) {
        throw new UnsupportedOperationException("only a timeseries is measured");
      }

      @Override
      public Object get(ByteBuffer buffer, int position) {
        ByteBuffer bytes = ByteBuffer.allocate(union.serializedSizeInBytes());
        union.serialize(bytes);
        return IdSet.of(bytes.rewind());
      }

      @Override
      public void close() {}
    };
  }

  /** What Druid loads. */
  public static final class Extension implements DruidModule {
    @Override
    public List<SimpleModule> getJacksonModules() {
      return List.of(new SimpleModule("OneAtATime").registerSubtypes(OneAtATime.class));
    }

    @Override
    public void configure(Binder binder) {}
  }
}
