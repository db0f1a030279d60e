package io.ingot.core.time;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ingot.core.bytes.Bytes;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.druid.java.util.common.Intervals;
import org.apache.druid.java.util.common.parsers.TimestampParser;
import org.joda.time.Interval;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimestampReaderTest {
  private static long read(String format, Object value, Interval... intervals)
      throws BadValueException {
    Field field = new Field("ts");
    field.set(value);
    return new TimestampReader(
            new TimeColumn("ts", format, null),
            new Bucketing("\"DAY\"", "\"NONE\"", List.of(intervals)))
        .read(field);
  }

  @ParameterizedTest
  @CsvSource({
    "posix, 1709287200, 2024-03-01T10:00:00Z",
    "POSIX, 1709287200, 2024-03-01T10:00:00Z",
    "MILLIS, 5, 1970-01-01T00:00:00.005Z",
    "micro, 1709287200000999, 2024-03-01T10:00:00Z",
    "nano, 1709287200000000000, 2024-03-01T10:00:00Z",
    "ruby, 1709287200.25, 2024-03-01T10:00:00.250Z",
    "ISO, 2024-03-01T10:00, 2024-03-01T10:00:00Z",
    "iso, 1709287200000, 2024-03-01T10:00:00Z",
    "yyyyMMddHH, 2024030110, 2024-03-01T10:00:00Z",
    "dd MMM yyyy, 01 May 2024, 2024-05-01T00:00:00Z",
    "auto, 2024-03-01 10:00:00 PST, 2024-03-01T18:00:00Z",
    "auto, 2024-07-01 10:00:00 Europe/Berlin, 2024-07-01T08:00:00Z",
    "auto, 2024-03-01T10:00:00+01:00 CET, 2024-03-01T09:00:00Z",
    "auto, 2024-03-01 10:00:00 GMT, 2024-03-01T10:00:00Z"
  })
  void reads(String format, String text, String expected) throws BadValueException {
    assertThat(Instant.ofEpochMilli(read(format, text))).isEqualTo(Instant.parse(expected));
  }

  @ParameterizedTest
  @CsvSource({
    "auto, 1709287200, posix",
    "auto, 20240301, yyyyMMdd",
    "auto, 2024-03-01 10:00:00 IST, ambiguous",
    "auto, 1709287200000000, years",
    "iso, 2024-03-01 10:00:00, iso",
    "iso, 2024-02-30T10:00:00Z, iso",
    "posix, 1709287200.5, posix",
    "auto, '', auto"
  })
  void refuses(String format, String text, String hint) {
    assertThatThrownBy(() -> read(format, text))
        .hasMessageContaining(text)
        .hasMessageContaining(hint);
  }

  @Test
  void smallNumbersAreMillisWhereTheIntervalsAskFor1970() throws BadValueException {
    assertThat(read("auto", 86_400_000L, Intervals.of("1970/1971"))).isEqualTo(86_400_000L);
  }

  @Property(seed = "1", tries = 5_000)
  void theFastPathAgreesWithDruid(@ForAll long seed) {
    Random random = new Random(seed);
    String text =
        String.format(
            Locale.ROOT,
            "%04d-%02d-%02dT%02d:%02d:%02d%s%s",
            1 + random.nextInt(9998),
            random.nextInt(14),
            random.nextInt(33),
            random.nextInt(25),
            random.nextInt(61),
            random.nextInt(61),
            List.of("", ".", ".5", ".123", ".999999999").get(random.nextInt(5)),
            List.of("", "Z", "+05:30", "-23:59", "+24:00", "x").get(random.nextInt(6)));
    byte[] bytes = text.getBytes(UTF_8);

    long fast = new IsoTime().parse(Bytes.withSlack(bytes), 0, bytes.length, true);

    if (fast != IsoTime.OTHER_SHAPE) {
      assertThat(fast)
          .isEqualTo(TimestampParser.createTimestampParser("auto").apply(text).getMillis());
    }
  }
}
