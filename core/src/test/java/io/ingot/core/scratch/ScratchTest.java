package io.ingot.core.scratch;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScratchTest {
  private static long openFiles() {
    return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
        .getOpenFileDescriptorCount();
  }

  @Test
  void thousandsOfMappedArraysTakeFewFilesAndStayApart(@TempDir Path folder) {
    long before = openFiles();
    Random random = new Random(1);
    try (Scratch scratch = new Scratch(0, folder)) {
      List<IntArray> arrays = new ArrayList<>();
      for (int i = 1; i <= 3000; i++) {
        IntArray array = scratch.ints(1 + random.nextInt(i % 500 == 0 ? 300_000 : 500));
        assertThat(IntStream.range(0, array.length()).allMatch(at -> array.get(at) == 0)).isTrue();
        for (int at = 0; at < array.length(); at++) {
          array.set(at, i);
        }
        arrays.add(array);
        if (i % 3 == 0) {
          IntArray freed = arrays.remove(random.nextInt(arrays.size()));
          freed.close();
          freed.close();
        }
      }

      assertThat(openFiles() - before).isLessThan(100);
      assertThat(arrays)
          .allMatch(array -> array.get(0) > 0 && array.get(0) == array.get(array.length() - 1))
          .map(array -> array.get(0))
          .doesNotHaveDuplicates();
    }
    assertThat(folder).isEmptyDirectory();
  }
}
