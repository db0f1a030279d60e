package io.ingot.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Json;
import io.ingot.acceptance.servers.KafkaServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each folder in {@code outputs/} holds what a release left: batches, and streams that had
 * published e0 and e1 and were stopped or killed with e2 and e3 in their state. A killed one had
 * recorded its second commit. Folders are added, never changed.
 */
class UpgradeTest {
  private static final Path RELEASE = Path.of("src/test/resources/outputs/format-1");

  @TempDir Path folder;

  private void copy(String name) throws IOException {
    FileUtils.copyDirectory(RELEASE.resolve(name).toFile(), folder.toFile());
  }

  /** Each visible row's value of d, once for each event that it counts. */
  private List<String> events() {
    return Job.command(folder, "inspect", "out", "--json", "--rows=100")
        .report()
        .at("/tables/0/firstRows")
        .valueStream()
        .flatMap(
            row -> Collections.nCopies(row.path("count").asInt(), row.path("d").asText()).stream())
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"druid", "pinot", "hive"})
  void oldBatchesAreKeptAndShownBesideANewOne(String target) throws IOException {
    copy(target + "-batches");
    assertThat(
            Job.command(folder, "clean", "out", "--delete", "--older-than=0s")
                .report()
                .path("files"))
        .isEmpty();
    assertThat(events()).containsExactlyInAnyOrder("fresh", "kept");
    new Job(folder).rows("d: 'newest', ts: '2024-03-03'");
    Job.command(folder, "run", "spec.json").report();
    assertThat(events()).containsExactlyInAnyOrder("fresh", "kept", "newest");
  }

  @Test
  void anOldCommitThatWasCutShortIsKept() throws IOException {
    copy("druid-batches");
    for (Path file : Job.find(folder, Job.COMMIT_MARKS + "|ended")) {
      Files.delete(file);
    }
    assertThat(
            Job.command(folder, "clean", "out", "--delete", "--older-than=0s")
                .report()
                .path("files"))
        .isEmpty();
    assertThat(Job.find(folder, "index.zip")).hasSize(3);
  }

  @Tag("system")
  @ParameterizedTest
  @ValueSource(strings = {"druid-stopped", "druid-killed", "pinot-killed"})
  void anOldStreamGoesOnAndCountsEachEventOnce(String name) throws Exception {
    copy(name);
    KafkaServer kafka = KafkaServer.shared();
    kafka.create(name, 1);
    try (KafkaProducer<String, String> producer = kafka.producer(Map.of())) {
      Job.lines("d: 'e0'", "d: 'e1'", "d: 'e2'", "d: 'e3', ts: '2024-03-02T05:00'", "d: 'e4'")
          .lines()
          .forEach(line -> producer.send(new ProducerRecord<>(name, line)));
    }
    ObjectNode spec = (ObjectNode) Json.parse(Files.readString(folder.resolve("spec.json")));
    spec.withObject("/spec/ioConfig/consumerProperties").put("bootstrap.servers", kafka.address());
    Files.writeString(folder.resolve("spec.json"), spec.toString());
    Job.command(
            folder,
            "run",
            "spec.json",
            "--state=state",
            "--until-latest",
            "--parallelism=2",
            "-Dexecution.checkpointing.interval=200ms")
        .report();
    assertThat(Job.command(folder, "clean", "out", "--delete").report().path("files")).isEmpty();
    assertThat(events()).containsExactlyInAnyOrder("e0", "e1", "e2", "e3", "e4");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void stateThatCannotBeRestoredEndsTheJobAndIsNamed(boolean inMetadata) throws IOException {
    copy("druid-stopped");
    Path metadata = Job.find(folder, "_metadata").get(0);
    String bytes = Files.readString(metadata, ISO_8859_1);
    Files.writeString(
        metadata,
        inMetadata
            ? bytes.substring(0, 100)
            : bytes.replace("state.TallyCodec", "state.TallyCodex"),
        ISO_8859_1);
    // Nothing is read from Kafka, so a port that never answers will do.
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"))) {
      Path spec = folder.resolve("spec.json");
      Files.writeString(
          spec,
          Files.readString(spec)
              .replaceAll("127\\.0\\.0\\.1:\\d+", "127.0.0.1:" + silent.getLocalPort()));
      Job.Result result = Job.command(folder, "run", "spec.json", "--state=state", "--until-now");
      assertThat(result.status()).isOne();
      assertThat(result.err())
          .contains("error: cannot start the stream from the state " + metadata.getParent())
          .doesNotContain("restarting", "\tat ");
    }
  }
}
