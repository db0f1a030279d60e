package io.ingot.core.aggregate;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.core.field.Numbers;
import java.util.List;
import org.apache.datasketches.quantiles.DoublesSketch;
import org.apache.datasketches.quantiles.DoublesUnion;
import org.apache.druid.segment.data.SafeWritableMemory;

/** {@code quantilesDoublesSketch}. As in Druid, one field may mix numbers and finished sketches. */
final class QuantilesSketcher implements Sketcher<DoublesUnion> {
  /** Sketches start with one of these in Base64, and numbers with neither. */
  private static final byte[] SKETCH_STARTS = {'A', 'B'};

  private final int k;

  QuantilesSketcher(JsonNode json) {
    k = json.path("k").asInt();
  }

  @Override
  public String typeName() {
    return "quantilesDoublesSketch";
  }

  @Override
  public boolean isPrebuilt(Field field) {
    byte first = field.bytes()[field.start()];
    return field.kind() == Field.Kind.TEXT
        ? first == SKETCH_STARTS[0] || first == SKETCH_STARTS[1]
        : field.kind() == Field.Kind.OTHER && field.toObject() instanceof byte[];
  }

  @Override
  public void readItems(Field field, SketchItems.Output output) throws BadValueException {
    List<?> list = field.list();
    if (list == null) {
      output.number(Double.doubleToLongBits(Numbers.metricDouble(field)));
      return;
    }
    Field element = new Field(field.name());
    for (Object value : list) {
      if (value != null && !value.equals("")) {
        element.set(value);
        output.number(Double.doubleToLongBits(Numbers.metricDouble(element)));
      }
    }
  }

  @Override
  public DoublesUnion create() {
    return DoublesUnion.builder().setMaxK(k).build();
  }

  @Override
  public void addItem(DoublesUnion union, byte[] item) {
    union.update(Double.longBitsToDouble(Bytes.getLong(item, 0)));
  }

  @Override
  public void addSketch(DoublesUnion union, byte[] serialized) {
    union.union(DoublesSketch.heapify(SafeWritableMemory.wrap(serialized)));
  }

  @Override
  public byte[] serialize(DoublesUnion union) {
    return union.isEmpty() ? new byte[0] : union.getResult().toByteArray(true);
  }

  @Override
  public long size(long inputBytes) {
    // Two buffers of k values, and one more each time that the stream doubles.
    long levels = 2L + Long.SIZE - Long.numberOfLeadingZeros(inputBytes / (16L * k));
    return 200 + Math.min(inputBytes * 2, levels * k * Double.BYTES);
  }
}
