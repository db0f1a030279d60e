package io.ingot.core.aggregate;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.core.field.Numbers;
import org.apache.datasketches.kll.KllDoublesSketch;
import org.apache.datasketches.kll.KllFloatsSketch;
import org.apache.datasketches.kll.KllSketch;
import org.apache.druid.segment.data.SafeWritableMemory;

/** {@code KllDoublesSketch} and {@code KllFloatsSketch}. */
final class KllSketcher extends NumberSketcher<KllSketch> {
  private final int k;
  private final boolean floats;

  KllSketcher(JsonNode json, boolean floats) {
    k = json.path("k").asInt();
    this.floats = floats;
  }

  @Override
  public String typeName() {
    return floats ? "KllFloatsSketch" : "KllDoublesSketch";
  }

  @Override
  double number(Field field) throws BadValueException {
    return floats ? Numbers.narrow(field, super.number(field)) : super.number(field);
  }

  @Override
  public KllSketch create() {
    return floats ? KllFloatsSketch.newHeapInstance(k) : KllDoublesSketch.newHeapInstance(k);
  }

  @Override
  void addNumber(KllSketch sketch, double number) {
    if (floats) {
      ((KllFloatsSketch) sketch).update((float) number);
    } else {
      ((KllDoublesSketch) sketch).update(number);
    }
  }

  @Override
  public void addSketch(KllSketch sketch, byte[] serialized) {
    SafeWritableMemory memory = SafeWritableMemory.wrap(serialized);
    sketch.merge(floats ? KllFloatsSketch.heapify(memory) : KllDoublesSketch.heapify(memory));
  }

  @Override
  public byte[] serialize(KllSketch sketch) {
    if (sketch.isEmpty()) {
      return new byte[0];
    }
    return floats
        ? ((KllFloatsSketch) sketch).toByteArray()
        : ((KllDoublesSketch) sketch).toByteArray();
  }

  @Override
  public long size(long inputBytes) {
    // It starts with room for k values, and stays near three times that.
    return 200 + (long) k * Double.BYTES + Math.min(inputBytes, 3L * k * Double.BYTES);
  }
}
