package io.ingot.unique;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class IdUnionTest {
  /**
   * Sparse, dense and consecutive ids make each kind of container, and the highest are negative
   * ints.
   */
  private static RoaringBitmap bitmap(Random random) {
    RoaringBitmap bitmap = new RoaringBitmap();
    for (int part = random.nextInt(6); part > 0; part--) {
      int start = random.nextInt(8) == 0 ? random.nextInt() : random.nextInt(400_000);
      int step = List.of(1, 2, 97, 70_001).get(random.nextInt(4));
      IntStream.range(0, random.nextInt(step > 100 ? 20 : 12_000))
          .forEach(i -> bitmap.add(start + i * step));
    }
    if (random.nextBoolean()) {
      bitmap.runOptimize();
    }
    return bitmap;
  }

  @Property(tries = 300, seed = "7")
  void equalsRoaringsOwnUnion(@ForAll long seed) {
    Random random = new Random(seed);
    RoaringBitmap expected = new RoaringBitmap();
    IdSet union = IdSet.from(null);
    for (int left = random.nextInt(12); left > 0; left--) {
      RoaringBitmap next = bitmap(random);
      ByteBuffer bytes = ByteBuffer.allocateDirect(next.serializedSizeInBytes() + 3).position(3);
      next.serialize(bytes.slice());
      expected.or(next);
      union = IdSet.union(union, IdSet.of(bytes));
      assertThat(union.count()).isEqualTo(expected.getLongCardinality());
    }
    IdUnion again = new IdUnion();
    IdSet.from(Base64.getEncoder().encodeToString(union.toBytes())).addTo(again);
    assertThat(again.toBitmap().toArray()).isEqualTo(expected.toArray());
  }

  @Test
  void repeatsTakeNoMemory() {
    for (int spread : List.of(1, 1000, 4_000_000)) {
      IdUnion union = new IdUnion();
      IntStream.range(0, 3_000_000).forEach(n -> union.add(n % 1000 * spread));
      assertThat(union.heapBytes()).isLessThan(40_000);
    }
  }

  @Test
  void aRawValueIsRefusedAndNeverCounted() {
    for (Object value : List.of("user", "not base64!", 7L)) {
      assertThatThrownBy(() -> IdSet.from(value))
          .hasMessageContaining("reads only columns that Ingot has written");
    }
  }
}
