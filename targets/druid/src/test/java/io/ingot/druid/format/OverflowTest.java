package io.ingot.druid.format;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.ingot.core.column.ShardColumn;
import io.ingot.core.column.SortedShard;
import io.ingot.core.schema.ColumnLimit;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Derivation;
import io.ingot.core.schema.Dimension;
import io.ingot.core.schema.NumberRange;
import io.ingot.core.schema.Schema;
import io.ingot.core.scratch.Scratch;
import io.ingot.druid.TestSegments;
import io.ingot.sink.targets.Projection;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OverflowTest {
  private static final List<Dimension> KEY = List.of(Dimension.of("d", ColumnType.STRING));
  private static final String SUM = "{'type': 'longSum', 'name': 'sum', 'fieldName': 'n'}";

  @TempDir Path folder;

  private static List<Map<String, Object>> rows(Object... values) {
    return Stream.of(values).map(value -> Map.of("d", "a", "n", value)).toList();
  }

  @Test
  void noOtherMetricCountsTwiceAndTheSegmentClaimsNoRollup() throws Exception {
    Schema schema =
        TestSegments.schema(
            KEY,
            "{'type': 'filtered', 'name': 'sum', 'filter': {'type': 'true'}, 'aggregator': "
                + SUM
                + "}",
            "{'type': 'count', 'name': 'count'}",
            "{'type': 'longMin', 'name': 'min', 'fieldName': 'n'}",
            "{'type': 'doubleSum', 'name': 'real', 'fieldName': 'ts'}",
            "{'type': 'expression', 'name': 'product', 'fields': ['n'], 'initialValue': '1', 'fold': '__acc * 2', 'combine': '__acc * product'}");

    TestSegments segment = TestSegments.build(folder, schema, rows(Long.MAX_VALUE, 1L, 1L));

    assertThat(segment.column("sum")).containsExactly((1L << 62) + 1, 1L << 62);
    assertThat(segment.column("count")).containsExactly(2L, 1L);
    assertThat(segment.column("min")).containsOnly(1L);
    assertThat(segment.column("real")).containsOnlyNulls();
    assertThat(segment.column("product")).containsExactly(8L, 1L);
    assertThat(segment.metadata().isRollup()).isFalse();
  }

  @Test
  void eachKeysLongsAddUpExactly() throws Exception {
    Random random = new Random(1);
    List<Map<String, Object>> rows =
        IntStream.range(0, 2000)
            .mapToObj(
                i -> Map.<String, Object>of("d", "k" + random.nextInt(100), "n", random.nextLong()))
            .toList();
    Map<Object, BigInteger> left = new HashMap<>();
    rows.forEach(
        row ->
            left.merge(
                row.get("d"),
                BigInteger.valueOf((Long) requireNonNull(row.get("n"))),
                BigInteger::add));

    TestSegments.build(folder, TestSegments.schema(KEY, SUM), rows)
        .rows(null, "d", "sum")
        .forEach(
            row ->
                left.merge(
                    row.get(0),
                    BigInteger.valueOf((Long) requireNonNull(row.get(1))),
                    BigInteger::subtract));

    assertThat(left.values()).hasSize(100).containsOnly(BigInteger.ZERO);
  }

  @Test
  void floatsAndDoublesStayFinite() throws Exception {
    Schema floats = TestSegments.schema(KEY, SUM.replace("long", "float"));
    Schema doubles = TestSegments.schema(KEY, SUM.replace("long", "double"));

    assertThat(TestSegments.build(folder, floats, rows(3e38, 3e38, 3e38)).column("sum"))
        .containsExactly(3e38f, 3e38f, 3e38f);
    assertThat(TestSegments.build(folder, doubles, rows(-1e308, -1e308)).column("sum"))
        .containsExactly(-1e308, -1e308);
    TestSegments back = TestSegments.build(folder, doubles, rows(0x1p1023, 0x1p1023, -0x1p1023));
    assertThat(back.column("sum")).containsExactly(0x1p1023);
    assertThat(back.metadata().isRollup()).isTrue();
  }

  @Test
  void aProjectionIsSplitByItself() throws Exception {
    Projection total =
        new Projection(
            "total",
            ("{'type': 'aggregate', 'name': 'total', 'aggregators': ["
                    + SUM.replace("'n'", "'sum'")
                    + "]}")
                .replace('\'', '"'),
            new Derivation(TestSegments.schema(List.of(), SUM), Map.of(), Map.of("sum", "sum")));
    List<Map<String, Object>> rows =
        Stream.of("a", "b", "c").map(d -> Map.<String, Object>of("d", d, "n", 1L << 62)).toList();

    assertThat(
            TestSegments.build(folder, TestSegments.schema(KEY, SUM), rows, total)
                .metadata()
                .getProjections())
        .singleElement()
        .satisfies(projection -> assertThat(projection.getNumRows()).isEqualTo(2));
  }

  @Test
  void aNarrowColumnTakesMoreRowsForTheSameEvents() throws Exception {
    Schema schema = TestSegments.schema(KEY, SUM);
    try (Scratch scratch = new Scratch(Long.MAX_VALUE, folder)) {
      SortedShard shard = TestSegments.sort(schema, rows(-128L, -128L, -1L, 0L), scratch);

      shard.splitSums(
          Map.of("sum", new ColumnLimit("tinyint", NumberRange.signed(8), false, true, null)));

      ShardColumn sums = requireNonNull(ShardColumn.of(schema, shard).get("sum"));
      assertThat(IntStream.range(0, shard.rows()).mapToLong(sums::bits))
          .containsExactly(-86L, -86L, -85L);
      assertThat(shard.events()).isEqualTo(4);
    }
  }
}
