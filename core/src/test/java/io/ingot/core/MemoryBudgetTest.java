package io.ingot.core;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A stream's stages fit in one slot's budget, however many tables it has. */
class MemoryBudgetTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 11, 12})
  void theSharesOfAllBranchesFit(int branches) {
    long total = 128 << 20;
    MemoryBudget each = new MemoryBudget(total).amongBranches(branches);

    long ofBranch = each.combiner() + 3 * each.blocks() + each.rollup();

    assertThat(branches * ofBranch + each.builder()).isBetween(total * 9 / 10, total);
  }
}
