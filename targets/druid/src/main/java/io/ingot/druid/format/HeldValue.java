package io.ingot.druid.format;

import org.apache.druid.query.monomorphicprocessing.RuntimeShapeInspector;
import org.apache.druid.segment.ObjectBasedColumnSelector;
import org.jspecify.annotations.Nullable;

/** One value, in the form that Druid's serializers take theirs. */
final class HeldValue extends ObjectBasedColumnSelector<Object> {
  private @Nullable Object value;

  void set(@Nullable Object value) {
    this.value = value;
  }

  @Override
  public @Nullable Object getObject() {
    return value;
  }

  @Override
  public Class<Object> classOfObject() {
    return Object.class;
  }

  @Override
  public void inspectRuntimeShape(RuntimeShapeInspector inspector) {}
}
