package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.servers.Feed;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A stream's ordinary life on a real Kafka. It runs in every build, unlike the system tests. */
class StreamTest {
  @Test
  void savepointsSurviveRescalingAndEachDrainGoesOnFromTheLast(@TempDir Path folder)
      throws Exception {
    Job job = new Job(folder);
    Feed feed = new Feed(job, 2);
    for (int parallelism : List.of(1, 3, 2)) {
      assertThat(
              feed.rows(0, "d: 'a'")
                  .rows(1, "d: 'b'")
                  .readAndStop("--parallelism=" + parallelism)
                  .path("savepoint")
                  .asText())
          .contains("savepoint-");
    }
    assertThat(feed.rows(0, "d: 'a'").drain().path("offsets").path(feed.topic() + "-0").asInt())
        .isEqualTo(4);
    assertThat(feed.stored()).as("rolled up across the restarts").hasSize(2);

    assertThat(feed.drain().path("segments").asInt()).isZero();
    JsonNode stopped = feed.rows(1, "d: 'b'").readAndStop();
    assertThat(stopped.path("read").asInt()).isOne();
    assertThat(job.files("descriptor.json")).as("no final watermark is left").hasSize(1);
    feed.drain();
    assertThat(feed.counts()).isEqualTo(Map.of("a", 4L, "b", 4L));
  }
}
