package io.ingot.core.time;

import static org.assertj.core.api.Assertions.assertThat;

import io.ingot.core.DruidJson;
import java.util.List;
import java.util.Random;
import org.apache.druid.java.util.common.DateTimes;
import org.apache.druid.java.util.common.granularity.Granularity;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QueryBucketTest {
  @ParameterizedTest
  @ValueSource(strings = {"UTC", "America/New_York", "Asia/Kathmandu"})
  void aTimeGetsDruidsBucketWhateverTimeCameBefore(String zone) {
    String json = "{\"type\":\"period\",\"period\":\"PT3H\",\"timeZone\":\"" + zone + "\"}";
    Granularity druids = DruidJson.read(json, Granularity.class);
    BucketFinder finder = new BucketFinder(new Bucketing("\"DAY\"", json, List.of()));
    long start = DateTimes.of("1999-10-31").getMillis();

    for (long time : new Random(1).longs(5_000, start, start + 43_200_000).toArray()) {
      assertThat(finder.truncate(time)).isEqualTo(druids.bucketStart(time));
    }
  }
}
