package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each folder in {@code savepoints/} is a stream that a release stopped with Ctrl-C, with rows of
 * every kind of column in its open windows. Folders are added, never changed.
 */
class SavepointTest {
  static Stream<Path> releases() throws IOException {
    return Job.find(Path.of("src/test/resources/savepoints"), "format-\\d+").stream();
  }

  @ParameterizedTest
  @MethodSource("releases")
  void aReleasedSavepointGivesTheRowsThatItsEventsDo(
      Path release, @TempDir Path folder, @TempDir Path other) throws IOException {
    FileUtils.copyDirectory(release.toFile(), folder.toFile());
    ObjectNode spec = (ObjectNode) Json.parse(Files.readString(folder.resolve("spec.json")));
    Job files =
        new Job(other)
            .set("data", spec.at("/spec/dataSchema").toString().replaceAll("^\\{|}$", ""))
            .file("in/events.json", Files.readAllBytes(folder.resolve("events.json")));

    // Nothing is read from Kafka, so a port that never answers will do.
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"))) {
      spec.withObject("/spec/ioConfig/consumerProperties")
          .put("bootstrap.servers", "127.0.0.1:" + silent.getLocalPort());
      Files.writeString(folder.resolve("spec.json"), spec.toString());
      JsonNode report =
          Job.command(folder, "run", "spec.json", "--state=state", "--until-now", "--parallelism=3")
              .report();
      assertThat(report.path("offsets").valueStream().map(JsonNode::asInt)).containsExactly(3, 2);
      assertThat(report.path("read").asInt()).isEqualTo(5);
    }

    files.run().report();
    assertThat(new Job(folder).output().stream().flatMap(segment -> segment.rows().stream()))
        .containsExactlyInAnyOrderElementsOf(
            files.output().stream().flatMap(segment -> segment.rows().stream()).toList());
  }
}
