package io.ingot.core.aggregate;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import java.nio.ByteBuffer;
import org.apache.druid.hll.HyperLogLogCollector;
import org.apache.druid.hll.HyperLogLogHash;

/** {@code hyperUnique}, Druid's own HyperLogLog. */
final class HyperUniqueSketcher implements Sketcher<HyperLogLogCollector> {
  private final boolean prebuilt;

  HyperUniqueSketcher(JsonNode json) {
    prebuilt = json.path("isInputHyperUnique").asBoolean();
  }

  @Override
  public String typeName() {
    return "hyperUnique";
  }

  @Override
  public boolean isPrebuilt(Field field) {
    return prebuilt;
  }

  @Override
  public void readItems(Field field, SketchItems.Output output) throws BadValueException {
    SketchItems.read(field, true, output);
  }

  @Override
  public HyperLogLogCollector create() {
    return HyperLogLogCollector.makeLatestCollector();
  }

  @Override
  public void addItem(HyperLogLogCollector collector, byte[] item) {
    collector.add(HyperLogLogHash.getDefault().hash(item));
  }

  @Override
  public void addSketch(HyperLogLogCollector collector, byte[] serialized) {
    collector.fold(ByteBuffer.wrap(serialized));
  }

  @Override
  public byte[] serialize(HyperLogLogCollector collector) {
    return collector.toByteArray();
  }

  @Override
  public long size(long inputBytes) {
    return 150 + HyperLogLogCollector.getLatestNumBytesForDenseStorage();
  }
}
