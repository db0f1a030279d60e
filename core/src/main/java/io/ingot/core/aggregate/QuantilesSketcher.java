package io.ingot.core.aggregate;

import com.fasterxml.jackson.databind.JsonNode;
import org.apache.datasketches.quantiles.DoublesSketch;
import org.apache.datasketches.quantiles.DoublesUnion;
import org.apache.druid.segment.data.SafeWritableMemory;

/** {@code quantilesDoublesSketch}. */
final class QuantilesSketcher extends NumberSketcher<DoublesUnion> {
  private final int k;

  QuantilesSketcher(JsonNode json) {
    k = json.path("k").asInt();
  }

  @Override
  public String typeName() {
    return "quantilesDoublesSketch";
  }

  @Override
  public DoublesUnion create() {
    return DoublesUnion.builder().setMaxK(k).build();
  }

  @Override
  void addNumber(DoublesUnion union, double number) {
    union.update(number);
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
