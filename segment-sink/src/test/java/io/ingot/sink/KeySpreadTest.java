package io.ingot.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.ingot.core.partition.WindowKey;
import io.ingot.core.time.Window;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeySpreadTest {
  private static final long DAY = 86_400_000;

  private final KeySpread spread = new KeySpread();

  @ParameterizedTest
  @CsvSource({"1, 4, 2", "2, 1, 2", "2, 3, 2", "1, 3, 3", "1, 30, 5", "8, 1, 4", "1, 1440, 6"})
  void givesEachSubtaskTheSameNumberOfShards(int days, int shards, int parallelism) {
    int[] load = new int[parallelism];
    for (long day = 19_784; day < 19_784 + days; day++) {
      for (int shard = 0; shard < shards; shard++) {
        WindowKey key = spread.key(Window.of(day * DAY, day * DAY + DAY), shard, shards);
        load[
            KeyGroupRangeAssignment.assignKeyToParallelOperator(
                key, KeySpread.KEY_GROUPS, parallelism)]++;
      }
    }
    assertThat(load).containsOnly(days * shards / parallelism);
  }
}
