package io.ingot.acceptance.servers;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * For the benchmark: starts Kafka, copies each of a workload's files into a partition, and writes
 * {@code supervisor.json} beside its spec. It then prints a line, and serves until its input is
 * closed.
 */
public final class BenchmarkTopic {
  private BenchmarkTopic() {}

  public static void main(String[] args) throws Exception {
    Path workload = Path.of(args[0]);
    List<Path> files = Job.find(workload.resolve("input"), ".*\\.json");
    KafkaServer kafka = KafkaServer.shared();
    kafka.create("events", files.size());
    try (KafkaProducer<String, String> producer = kafka.producer(Map.of())) {
      for (int i = 0; i < files.size(); i++) {
        int partition = i;
        try (Stream<String> lines = Files.lines(files.get(i))) {
          lines.forEach(
              line -> producer.send(new ProducerRecord<>("events", partition, null, line)));
        }
      }
    }
    ObjectNode spec =
        (ObjectNode)
            Json.parse(
                "{type: 'kafka', ioConfig: {topic: 'events', useEarliestOffset: true, consumerProperties: {'bootstrap.servers': '"
                    + kafka.address()
                    + "'}}}");
    spec.set(
        "dataSchema",
        Json.parse(Files.readString(workload.resolve("spec.json"))).at("/spec/dataSchema"));
    Files.writeString(workload.resolve("supervisor.json"), spec.toString());
    System.out.println("ready");
    System.in.readAllBytes();
    System.exit(0);
  }
}
