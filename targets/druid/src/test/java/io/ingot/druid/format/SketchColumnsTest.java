package io.ingot.druid.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.ingot.core.aggregate.Aggregator;
import io.ingot.core.aggregate.Aggregators;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.core.field.FieldRow;
import io.ingot.core.field.StoredSketch;
import io.ingot.core.schema.Schema;
import io.ingot.druid.TestSegments;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.datasketches.kll.KllDoublesSketch;
import org.apache.datasketches.kll.KllFloatsSketch;
import org.apache.datasketches.kll.KllSketch;
import org.apache.datasketches.memory.Memory;
import org.apache.datasketches.tuple.arrayofdoubles.ArrayOfDoublesSketch;
import org.apache.datasketches.tuple.arrayofdoubles.ArrayOfDoublesSketches;
import org.apache.datasketches.tuple.arrayofdoubles.ArrayOfDoublesUpdatableSketch;
import org.apache.datasketches.tuple.arrayofdoubles.ArrayOfDoublesUpdatableSketchBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SketchColumnsTest {
  private static final String TUPLE = "'arrayOfDoublesSketch'";

  @TempDir Path folder;

  private static Schema schema(String typeAndKeys) {
    return TestSegments.schema(
        List.of(), "{'name': 's', 'fieldName': 'v', 'type': " + typeAndKeys + "}");
  }

  private List<StoredSketch> stored(String typeAndKeys, List<Map<String, Object>> rows)
      throws Exception {
    return TestSegments.build(folder, schema(typeAndKeys), rows).column("s").stream()
        .map(StoredSketch.class::cast)
        .toList();
  }

  /** Merges a stored sketch twice: as a reindex reads it, and from Base64. */
  private byte[] twice(String typeAndKeys, StoredSketch sketch) throws Exception {
    String text = Base64.getEncoder().encodeToString(sketch.bytes());
    return stored(
            typeAndKeys, List.of(Map.of("v", sketch, "s", sketch), Map.of("v", text, "s", text)))
        .get(0)
        .bytes();
  }

  @ParameterizedTest
  @ValueSource(strings = {"KllDoublesSketch", "KllFloatsSketch"})
  void aKllSketchIsBuiltAndMerged(String type) throws Exception {
    List<Map<String, Object>> rows =
        new ArrayList<>(List.of(Map.of("ts", 1), Map.of("ts", 2, "v", "7.5")));
    IntStream.range(0, 5000).forEach(i -> rows.add(Map.of("v", i)));

    List<StoredSketch> built = stored("'" + type + "', 'k': 400", rows);
    Memory merged = Memory.wrap(twice("'" + type + "Merge', 'k': 400", built.get(0)));

    KllSketch sketch =
        type.contains("Floats")
            ? KllFloatsSketch.heapify(merged)
            : KllDoublesSketch.heapify(merged);
    assertThat(sketch.getN()).isEqualTo(10_000);
    assertThat(sketch.getK()).isEqualTo(400);
    assertThat(
            sketch instanceof KllFloatsSketch floats
                ? floats.getQuantile(0.5)
                : ((KllDoublesSketch) sketch).getQuantile(0.5))
        .isCloseTo(2500, within(200.0));
    assertThat(built.get(1).bytes()).isEmpty();
    assertThat(built.get(2).bytes()).isNotEmpty();
  }

  @Test
  void aTupleSketchHasTheLibrarysKeysAndSums() throws Exception {
    List<StoredSketch> built =
        stored(
            TUPLE + ", 'metricColumns': ['x', 'y']",
            List.of(
                Map.of("v", "a", "x", 1, "y", "10"),
                Map.of("v", List.of("a", "b"), "x", 2, "y", 20),
                Map.of("v", 7, "x", 4, "y", 40),
                Map.of("v", "lacks y", "x", 8),
                Map.of("ts", 1)));
    ArrayOfDoublesUpdatableSketch expected =
        new ArrayOfDoublesUpdatableSketchBuilder().setNumberOfValues(2).build();
    List.of("a", "b", "7").forEach(key -> expected.update(key, new double[] {0, 0}));
    StoredSketch keys =
        new StoredSketch("arrayOfDoublesSketchBuild", expected.compact().toByteArray());
    String merging = TUPLE + ", 'numberOfValues': 2";

    StoredSketch withKeys =
        stored(merging, List.of(Map.of("v", built.get(0)), Map.of("v", keys))).get(0);

    assertThat(Arrays.asList(tuples(twice(merging, withKeys)).getValues()))
        .containsExactlyInAnyOrder(
            new double[] {6, 60}, new double[] {4, 40}, new double[] {8, 80});
    assertThat(tuples(built.get(1).bytes()).isEmpty()).isTrue();
    assertThat(tuples(twice(merging, built.get(1))).getNumValues()).isEqualTo(2);
  }

  private static ArrayOfDoublesSketch tuples(byte[] bytes) {
    return ArrayOfDoublesSketches.heapifySketch(Memory.wrap(bytes));
  }

  @ParameterizedTest
  @ValueSource(strings = {"'KllDoublesSketch'", TUPLE})
  void aSketchOfAnotherKindIsABadValue(String type) throws Exception {
    KllFloatsSketch floats = KllFloatsSketch.newHeapInstance();
    IntStream.range(0, 10).forEach(floats::update);
    Field field = new Field("v");
    field.set(Base64.getEncoder().encodeToString(floats.toByteArray()));
    Aggregator.Reader reader =
        Aggregators.reader(schema(type).metrics().get(0).factory(), new FieldRow(name -> field));

    assertThatThrownBy(() -> reader.write(new ByteSink())).isInstanceOf(BadValueException.class);
  }
}
