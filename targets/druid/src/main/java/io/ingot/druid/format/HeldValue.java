package io.ingot.druid.format;

import static java.util.Objects.requireNonNull;

import org.apache.druid.query.monomorphicprocessing.RuntimeShapeInspector;
import org.apache.druid.segment.ColumnValueSelector;
import org.jspecify.annotations.Nullable;

/** One value, in the form that Druid's serializers take theirs. */
final class HeldValue implements ColumnValueSelector<Object> {
  private @Nullable Object value;

  void set(@Nullable Object value) {
    this.value = value;
  }

  @Override
  public @Nullable Object getObject() {
    return value;
  }

  @Override
  public boolean isNull() {
    return value == null;
  }

  @Override
  public long getLong() {
    return number().longValue();
  }

  @Override
  public float getFloat() {
    return number().floatValue();
  }

  @Override
  public double getDouble() {
    return number().doubleValue();
  }

  @Override
  public Class<Object> classOfObject() {
    return Object.class;
  }

  @Override
  public void inspectRuntimeShape(RuntimeShapeInspector inspector) {}

  private Number number() {
    return (Number) requireNonNull(value);
  }
}
