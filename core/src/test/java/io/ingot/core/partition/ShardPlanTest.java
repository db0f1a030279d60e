package io.ingot.core.partition;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShardPlanTest {
  private static final Partitioning TARGET_100 =
      new Partitioning(Partitioning.Kind.HASHED, List.of(), 0, 100);

  @ParameterizedTest
  @CsvSource({"0, 1", "-5000, 1", "NaN, 1", "200.4, 2", "201, 3", "10000, 10", "Infinity, 10"})
  void anyEstimateGivesAShardCountThatWorks(double estimate, int shards) {
    assertThat(ShardPlan.shardCount(TARGET_100, estimate, 1000)).isEqualTo(shards);
  }

  @Test
  void neverPlansMoreShardsThanDruidCanNumber() {
    assertThat(ShardPlan.shardCount(TARGET_100, 1e12, Long.MAX_VALUE))
        .isEqualTo(Partitioning.MAX_SHARDS);
  }

  @Test
  void cutsRangesEvenlyButNeverInsideAKey() {
    assertThat(ShardPlan.boundaries(keys("abcdefghijkl"), 3)).isEqualTo(keys("ei"));
    assertThat(ShardPlan.boundaries(keys("abbbbbbbbbbc"), 4)).isEqualTo(keys("bc"));
    assertThat(ShardPlan.boundaries(keys("aaaa"), 4)).isEmpty();
    assertThat(ShardPlan.boundaries(keys(""), 4)).isEmpty();
  }

  private static List<RangeKey> keys(String letters) {
    return letters
        .chars()
        .mapToObj(letter -> new RangeKey(List.of(Character.toString(letter))))
        .toList();
  }
}
