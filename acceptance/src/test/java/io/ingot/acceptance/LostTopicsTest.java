package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.servers.Feed;
import io.ingot.acceptance.servers.KafkaServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Topics that are deleted, made anew or truncated under a stream. */
@Tag("system")
class LostTopicsTest {
  private static final String REPROCESS = "--reprocess=2024-03-01/2024-03-02";

  private final KafkaServer kafka = KafkaServer.shared();
  private Job job;
  private Feed feed;

  LostTopicsTest() throws IOException {}

  @BeforeEach
  void createFeed(@TempDir Path folder) throws Exception {
    job = new Job(folder);
    feed = new Feed(job, 1);
  }

  private void makeAnew(String topic, String... values) throws Exception {
    kafka.create(topic, 1);
    feed.send(Stream.of(values).map(d -> new ProducerRecord<>(topic, Job.lines("d: '" + d + "'"))));
  }

  @Test
  void theOnlyTopicIsReadAnewOnlyOnceTheUserHasAcceptedItsLoss() throws Exception {
    Feed.Running running = feed.rows(0, "d: 'old'").start();
    feed.awaitCheckpoints(running, 6);
    kafka.delete(feed.topic());
    assertThat(running.result().join().err()).contains("was deleted or made anew", "--until-now");
    assertThat(kafka.admin().listTopics().names().get()).doesNotContain(feed.topic());

    makeAnew(feed.topic(), "new", "newer");
    feed.run("--until-now").report();
    assertThat(feed.refusal("--until-latest")).contains("made anew", "--start-offsets");
    job.file("offsets.json", "{\"0\": 0}");
    feed.drain("--start-offsets=offsets.json");

    assertThat(feed.counts()).isEqualTo(Map.of("old", 1L, "new", 1L, "newer", 1L));
    assertThat(feed.refusal(REPROCESS)).contains("may have held rows of the interval");
  }

  @Test
  void underAPatternTopicsComeAndGo() throws Exception {
    String other = feed.topic() + ".other";
    job.remove("io", "topic").set("io", "topicPattern: '" + feed.topic() + ".*'");
    makeAnew(other, "first");
    Feed.Running running = feed.start("--parallelism=1", "-Dingot.lateness=1s");
    running.await("the first topic", () -> feed.counts().containsKey("first"));

    kafka.delete(other);
    makeAnew(other, "second", "third");
    feed.awaitCheckpoints(running, 10);
    running.stop();
    feed.drain();
    assertThat(feed.counts()).isEqualTo(Map.of("first", 1L, "second", 1L, "third", 1L));

    kafka.delete(other);
    running = feed.rows(0, "d: 'kept'").start("--parallelism=1", "-Dingot.lateness=1s");
    running.await("a window beside a deleted topic", () -> feed.counts().containsKey("kept"));
    running.stop();
    assertThat(running.result().join().err()).contains(other + "\" was deleted");
    assertThat(feed.drain().path("offsets").toString()).isEqualTo("{\"" + feed.topic() + "-0\":1}");

    makeAnew(other, "last", "last", "last");
    feed.drain();
    assertThat(feed.counts())
        .isEqualTo(Map.of("first", 1L, "second", 1L, "third", 1L, "kept", 1L, "last", 3L));
  }

  @Test
  void recordsThatAreKnownToBeLostStopAPatternOnce() throws Exception {
    // The broker holds each fetch back, so the job sees the records' offsets but not the records.
    job.remove("io", "topic")
        .set(
            "io",
            """
            topicPattern: '%s', consumerProperties: {'bootstrap.servers': '%s', 'fetch.min.bytes': 1000000,
              'fetch.max.wait.ms': 50000, 'request.timeout.ms': 60000, 'default.api.timeout.ms': 60000}"""
                .formatted(feed.topic(), kafka.address()));
    Feed.Running running = feed.start();
    feed.awaitCheckpoints(running, 3);
    feed.rows(0, "d: 'a'", "d: 'b'").awaitCheckpoints(running, 6);
    kafka.delete(feed.topic());

    assertThat(running.result().join().err())
        .contains("offsets 0 to 1 of " + feed.topic() + "-0 were deleted", "same command again");
    assertThat(feed.drain().path("read").asInt()).isZero();
  }

  @Test
  void aTruncatedLogIsFoundOutThoughItHasGrownAgain() throws Exception {
    feed.rows(0, "d: 'a'", "d: 'b'").drain();
    kafka.restartWithoutLog(feed.topic());
    feed.rows(0, "d: 'c'", "d: 'd'", "d: 'e'");

    assertThat(feed.refusal("--until-latest"))
        .contains("truncated to offset 0", "read up to 2", "--start-offsets");
    feed.run("--until-now").report();
    assertThat(feed.refusal(REPROCESS)).contains("truncated to offset 0");
  }
}
