package io.ingot.unique;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.apache.druid.query.aggregation.AggregateCombiner;
import org.apache.druid.query.aggregation.Aggregator;
import org.apache.druid.query.aggregation.AggregatorFactory;
import org.apache.druid.query.aggregation.BufferAggregator;
import org.apache.druid.query.aggregation.VectorAggregator;
import org.apache.druid.query.cache.CacheKeyBuilder;
import org.apache.druid.segment.ColumnInspector;
import org.apache.druid.segment.ColumnSelectorFactory;
import org.apache.druid.segment.column.ColumnCapabilities;
import org.apache.druid.segment.column.ColumnType;
import org.apache.druid.segment.column.ValueType;
import org.apache.druid.segment.vector.VectorColumnSelectorFactory;
import org.jspecify.annotations.Nullable;

/**
 * The aggregator {@code unique}: the exact number of distinct values, from the union of their ids.
 */
@JsonTypeName(UniqueAggregatorFactory.TYPE_NAME)
public class UniqueAggregatorFactory extends AggregatorFactory {
  public static final String TYPE_NAME = "unique";

  static final ColumnType TYPE = ColumnType.ofComplex(TYPE_NAME);
  static final Comparator<@Nullable Object> BY_COUNT =
      Comparator.comparingLong(value -> IdSet.from(value).count());

  /**
   * Druid numbers its own aggregators from 0 up, and keeps this one for others, which add their
   * name.
   */
  private static final byte CACHE_TYPE = (byte) 0xFF;

  /** Unions live on the heap. This only tells ingestion what a row may cost. */
  private static final int USUAL_HEAP_BYTES = 1024;

  private final String name;
  private final String fieldName;
  private final @Nullable String dictionary;

  /** Only Ingot uses the dictionary's name. */
  @JsonCreator
  public UniqueAggregatorFactory(
      @JsonProperty("name") String name,
      @JsonProperty("fieldName") String fieldName,
      @JsonProperty("dictionary") @Nullable String dictionary) {
    this.name = requireNonNull(name, "name is missing");
    this.fieldName = requireNonNull(fieldName, "fieldName is missing");
    this.dictionary = dictionary;
  }

  @JsonProperty
  @Override
  public String getName() {
    return name;
  }

  @JsonProperty
  public String getFieldName() {
    return fieldName;
  }

  @JsonProperty
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public @Nullable String getDictionary() {
    return dictionary;
  }

  @Override
  public Aggregator factorize(ColumnSelectorFactory columns) {
    return new UniqueAggregator(columns.makeColumnValueSelector(fieldName));
  }

  @Override
  public BufferAggregator factorizeBuffered(ColumnSelectorFactory columns) {
    return new UniqueBufferAggregator(columns.makeColumnValueSelector(fieldName)::getObject);
  }

  @Override
  public boolean canVectorize(ColumnInspector columns) {
    ColumnCapabilities column = columns.getColumnCapabilities(fieldName);
    return column == null || column.is(ValueType.COMPLEX);
  }

  @Override
  public VectorAggregator factorizeVector(VectorColumnSelectorFactory columns) {
    return new UniqueBufferAggregator(columns.makeObjectSelector(fieldName)::getObjectVector);
  }

  @Override
  public AggregateCombiner<IdSet> makeAggregateCombiner() {
    return new UniqueCombiner();
  }

  @Override
  public Comparator<@Nullable Object> getComparator() {
    return BY_COUNT;
  }

  @Override
  public Object combine(@Nullable Object left, @Nullable Object right) {
    return IdSet.union(IdSet.from(left), IdSet.from(right));
  }

  @Override
  public AggregatorFactory getCombiningFactory() {
    return new UniqueAggregatorFactory(name, name, null);
  }

  @Override
  public AggregatorFactory withName(String other) {
    return new UniqueAggregatorFactory(other, fieldName, dictionary);
  }

  @Override
  public Object deserialize(@Nullable Object value) {
    return IdSet.from(value);
  }

  @Override
  public Object finalizeComputation(@Nullable Object value) {
    return value instanceof Long ? value : IdSet.from(value).count();
  }

  @Override
  public List<String> requiredFields() {
    return List.of(fieldName);
  }

  @Override
  public ColumnType getIntermediateType() {
    return TYPE;
  }

  @Override
  public ColumnType getResultType() {
    return ColumnType.LONG;
  }

  @Override
  public int getMaxIntermediateSize() {
    return Long.BYTES;
  }

  @Override
  public int guessAggregatorHeapFootprint(long rows) {
    return USUAL_HEAP_BYTES;
  }

  @Override
  public byte[] getCacheKey() {
    return new CacheKeyBuilder(CACHE_TYPE).appendString(TYPE_NAME).appendString(fieldName).build();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof UniqueAggregatorFactory
        && name.equals(((UniqueAggregatorFactory) other).name)
        && fieldName.equals(((UniqueAggregatorFactory) other).fieldName);
  }

  @Override
  public int hashCode() {
    return Objects.hash(name, fieldName);
  }

  @Override
  public String toString() {
    return TYPE_NAME + "(" + fieldName + ") as " + name;
  }
}
