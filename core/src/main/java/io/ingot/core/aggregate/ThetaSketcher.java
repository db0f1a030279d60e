package io.ingot.core.aggregate;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import org.apache.datasketches.theta.CompactSketch;
import org.apache.datasketches.theta.SetOperation;
import org.apache.datasketches.theta.Sketch;
import org.apache.datasketches.theta.Union;
import org.apache.druid.segment.data.SafeWritableMemory;

/** {@code thetaSketch}. */
final class ThetaSketcher implements Sketcher<Union> {
  private final int entries;
  private final boolean prebuilt;

  ThetaSketcher(JsonNode json) {
    entries = json.path("size").asInt();
    prebuilt = json.path("isInputThetaSketch").asBoolean();
  }

  @Override
  public String typeName() {
    return "thetaSketch";
  }

  @Override
  public boolean isPrebuilt(Field field) {
    return prebuilt;
  }

  @Override
  public void readItems(Field field, SketchItems.Output output) throws BadValueException {
    SketchItems.read(field, false, output);
  }

  @Override
  public Union create() {
    return SetOperation.builder().setNominalEntries(entries).buildUnion();
  }

  @Override
  public void addItem(Union union, byte[] item) {
    union.update(item);
  }

  @Override
  public void addSketch(Union union, byte[] serialized) {
    Sketch sketch = Sketch.wrap(SafeWritableMemory.wrap(serialized));
    if (sketch.getRetainedEntries() < 0) {
      throw new IllegalArgumentException("not a theta sketch");
    }
    union.union(sketch);
  }

  @Override
  public byte[] serialize(Union union) {
    CompactSketch sketch = union.getResult();
    return sketch.isEmpty() ? new byte[0] : sketch.toByteArray();
  }

  @Override
  public long size(long inputBytes) {
    // The table starts at up to 1 KB, grows eightfold, and stops at twice the nominal entries.
    return Math.min(1200 + inputBytes * 8, 200 + entries * 16L);
  }
}
