package io.ingot.core.aggregate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Cells;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.core.field.FieldRow;
import io.ingot.core.schema.Metric;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.TgtHllType;
import org.apache.datasketches.hll.Union;
import org.apache.datasketches.memory.Memory;

class HllAggregatorTest {
  /**
   * Whatever the items, their number and the way they are merged, the library reads its own sketch.
   */
  @Property(seed = "1", tries = 400)
  void givesTheSketchOfTheLibrary(@ForAll long seed) throws BadValueException {
    Random random = new Random(seed);
    int lgK = 4 + random.nextInt(11);
    boolean utf8 = random.nextBoolean();
    TgtHllType type = TgtHllType.values()[random.nextInt(3)];
    String json =
        "{'type':'HLLSketchBuild','name':'h','fieldName':'f','lgK':%d,'tgtHllType':'%s','stringEncoding':'%s'}";
    Aggregator.OfSketch aggregator =
        (Aggregator.OfSketch)
            Aggregators.of(
                new Metric(
                        "h",
                        json.formatted(lgK, type, utf8 ? "utf8" : "utf16le").replace('\'', '"'),
                        null)
                    .factory());
    Field field = new Field("f");
    Aggregator.Reader reader = aggregator.reader(new FieldRow(name -> field));
    Accumulator parts = aggregator.accumulator();
    IntStream.range(0, 3).forEach(parts::open);
    HllSketch expected = new HllSketch(lgK, type);
    ByteSink state = new ByteSink();

    int distinct = 1 + random.nextInt(1 << random.nextInt(13));
    for (int i = 0; i < distinct * 2; i++) {
      int n = random.nextInt(distinct);
      String text = (n % 5 == 0 ? "é😀" : "") + "x".repeat(n % 40) + n;
      field.set(n % 7 == 0 ? (Object) (long) n : n % 7 == 1 ? (Object) (n / 2.0) : text);
      if (n % 7 == 0) {
        expected.update(n);
      } else if (n % 7 == 1) {
        expected.update(n / 2.0);
      } else if (utf8) {
        expected.update(text);
      } else {
        expected.update(text.toCharArray());
      }
      reader.write(state);
      moveInto(parts, random.nextInt(3), state);
    }
    for (int part = 1; part < 3; part++) {
      parts.take(part, state);
      moveInto(parts, 0, state);
    }
    parts.take(0, state);
    int start = Cells.start(0, Cells.header(state.array(), 0));
    ByteSink stored = new ByteSink();
    aggregator.finish(state.array(), start, state.size() - start, stored);

    HllSketch actual = HllSketch.wrap(Memory.wrap(stored.toByteArray()));
    assertThat(actual.getTgtHllType()).isEqualTo(type);
    assertThat(stored.size()).isEqualTo(expected.toCompactByteArray().length);
    assertThat(actual.getEstimate())
        .isCloseTo(expected.getCompositeEstimate(), withinPercentage(1e-6));
    Union both = new Union(lgK);
    both.update(actual);
    both.update(expected);
    assertThat(both.getCompositeEstimate())
        .isCloseTo(expected.getCompositeEstimate(), withinPercentage(1e-6));
  }

  private static void moveInto(Accumulator accumulator, int group, ByteSink cell) {
    int header = Cells.header(cell.array(), 0);
    if (header != Cells.NULL) {
      accumulator.add(group, cell.array(), Cells.start(0, header), Cells.length(header));
    }
    cell.clear();
  }
}
