package io.ingot.core.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class Utf8Test {
  private static final int[] EDGES = {
    0, 'a', 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0, 0xC1, 0xC2, 0xDF, 0xE0, 0xED, 0xEE,
    0xEF, 0xF0, 0xF4, 0xF5, 0xFF
  };

  @Property(seed = "1", tries = 50_000)
  void agreesWithTheJdk(@ForAll long seed) {
    Random random = new Random(seed);
    byte[] text = new byte[random.nextInt(6)];
    for (int i = 0; i < text.length; i++) {
      text[i] = (byte) EDGES[random.nextInt(EDGES.length)];
    }
    byte[] padded = Bytes.withSlack(text);
    Arrays.fill(padded, text.length, padded.length, (byte) 0x80);

    assertThat(Utf8.isValid(padded, 0, text.length))
        .isEqualTo(Arrays.equals(new String(text, UTF_8).getBytes(UTF_8), text));
  }
}
