package io.ingot.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import com.sun.net.httpserver.HttpServer;
import io.ingot.acceptance.harness.Events;
import io.ingot.acceptance.harness.Json;
import io.ingot.acceptance.harness.Manifests;
import io.ingot.acceptance.servers.FlinkCluster;
import io.ingot.acceptance.servers.KafkaServer;
import io.ingot.acceptance.servers.S3Server;
import io.ingot.acceptance.servers.Servers;
import io.ingot.io.storage.Location;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.shaded.zookeeper3.org.apache.zookeeper.ZKUtil;
import org.apache.flink.shaded.zookeeper3.org.apache.zookeeper.ZooKeeper;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The manifests: against the operator's schema, and as the configuration and arguments of a real
 * application cluster.
 */
@Tag("system")
class KubernetesTest {
  private static final int EVENTS = 30_000;

  private static Location bucket;

  @TempDir Path folder;

  @BeforeAll
  static void createBucket() throws IOException {
    bucket = S3Server.shared().createBucket("example-bucket");
  }

  /**
   * The CRD in the latest API jar on Maven Central, with the Flink version that later ones add.
   * {@code -Dcrd=FILE} takes another.
   */
  private static List<String> mistakes(JsonNode deployment) throws IOException {
    String file = System.getProperty("crd");
    JsonNode schema;
    try (InputStream in =
        file == null
            ? KubernetesTest.class.getResourceAsStream(
                "/META-INF/fabric8/flinkdeployments.flink.apache.org-v1.yml")
            : Files.newInputStream(Path.of(file))) {
      schema =
          Manifests.yaml(in).get(0).at("/spec/versions/0/schema/openAPIV3Schema/properties/spec");
    }
    if (file == null) {
      ((ArrayNode) schema.at("/properties/flinkVersion/enum")).add("v2_2");
    }
    forbidUnknownKeys(schema);
    return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_4)
        .getSchema(schema)
        .validate(deployment.path("spec"))
        .stream()
        .map(Object::toString)
        .toList();
  }

  /** Kubernetes would drop them in silence. */
  private static void forbidUnknownKeys(JsonNode schema) {
    if (schema.has("properties") && !schema.has("x-kubernetes-preserve-unknown-fields")) {
      ((ObjectNode) schema).put("additionalProperties", false);
    }
    schema.path("properties").forEach(KubernetesTest::forbidUnknownKeys);
    Optional.ofNullable(schema.get("items")).ifPresent(KubernetesTest::forbidUnknownKeys);
  }

  static Stream<String> overlays() {
    return Stream.of(new File("../k8s/overlays").list());
  }

  @ParameterizedTest
  @MethodSource("overlays")
  void eachOverlayFitsTheSchemaAndAPlantedMistakeDoesNot(String overlay) throws IOException {
    List<JsonNode> documents = Manifests.render("overlays/" + overlay);
    JsonNode deployment = Manifests.only("FlinkDeployment", documents);
    assertThat(mistakes(deployment)).isEmpty();
    assertThat(deployment.at("/spec/podTemplate/spec/volumes/0/configMap/name"))
        .isEqualTo(Manifests.only("ConfigMap", documents).at("/metadata/name"));

    assertThat(mistakes(Json.parse(deployment.toString().replace("runAsNonRoot", "runAsNotRoot"))))
        .singleElement()
        .asString()
        .contains("runAsNotRoot");
    deployment.withObject("/spec/job").put("upgradeMode", "latest-state");
    assertThat(mistakes(deployment)).singleElement().asString().contains("upgradeMode");
  }

  /**
   * An overlay on loopback: ZooKeeper stands in for Kubernetes' leader election, and there is no
   * Druid.
   */
  private record Application(
      FlinkCluster flink, JsonNode job, List<String> arguments, int zooKeeper) {
    Process start(List<String> options, String... more) throws IOException {
      return flink.startApplication(
          job.path("entryClass").asText(),
          options,
          Stream.concat(arguments.stream(), Stream.of(more)).toList());
    }
  }

  private Application application(String overlay, Map<String, String> overrides)
      throws IOException {
    List<JsonNode> documents = Manifests.render("overlays/" + overlay);
    JsonNode spec = Manifests.only("FlinkDeployment", documents).path("spec");
    Files.writeString(
        folder.resolve("spec.json"),
        Manifests.only("ConfigMap", documents)
            .at("/data/spec.json")
            .asText()
            .replace("kafka:9092", KafkaServer.shared().address()));
    Map<String, String> config = new HashMap<>();
    spec.path("flinkConfiguration")
        .properties()
        .forEach(entry -> config.put(entry.getKey(), entry.getValue().asText()));
    // Prometheus's own reporter would listen on every address.
    config
        .keySet()
        .removeIf(key -> key.startsWith("metrics.reporter") || key.equals("ingot.overlord"));
    int zooKeeper = Servers.zooKeeper();
    config.putAll(
        Map.of(
            "high-availability.type",
            "zookeeper",
            "high-availability.zookeeper.quorum",
            Servers.LOOPBACK + ":" + zooKeeper,
            "high-availability.zookeeper.client.session-timeout",
            "6s",
            "parallelism.default",
            spec.at("/job/parallelism").asText(),
            "execution.submit-failed-job-on-application-error",
            "true",
            "ingot.output",
            config.get("ingot.output") + "/" + overlay));
    config.putAll(overrides);
    FlinkCluster flink = new FlinkCluster(false, config);
    flink.addTaskManager();
    return new Application(
        flink,
        spec.path("job"),
        spec.at("/job/args")
            .valueStream()
            .map(argument -> argument.asText().replace("/etc/ingot", folder.toString()))
            .toList(),
        zooKeeper);
  }

  @Test
  void theBatchOverlayRunsAsAnApplication() throws Exception {
    bucket
        .child("events/2024-03-01/part.json")
        .replace(Events.lines("page", 0, EVENTS).collect(Collectors.joining("\n")).getBytes(UTF_8));
    Application application = application("batch", Map.of());
    try (FlinkCluster flink = application.flink) {
      assertThat(application.start(List.of()).waitFor()).isZero();
    }
    Events.assertEachOnce(S3Server.download(bucket.child("segments/batch")), "page", EVENTS);
    assertThat(bucket.child("segments/batch").find("report.json"::equals)).hasSize(1);
  }

  @Test
  void theStreamOverlaySurvivesAFailoverAndALastStateUpgradeAndHasTheMetricsThatAreWatched()
      throws Exception {
    KafkaServer.shared().create("events", 2);
    Set<String> metrics = ConcurrentHashMap.newKeySet();
    HttpServer gateway = HttpServer.create(new InetSocketAddress(Servers.LOOPBACK, 0), 0);
    gateway.createContext(
        "/",
        exchange -> {
          try (exchange) {
            metrics.addAll(
                metricNames(new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
            exchange.sendResponseHeaders(202, -1);
          }
        });
    gateway.start();
    Application application =
        application(
            "stream",
            Map.of(
                "execution.checkpointing.interval",
                "1s",
                "metrics.reporter.push.factory.class",
                "org.apache.flink.metrics.prometheus.PrometheusPushGatewayReporterFactory",
                "metrics.reporter.push.hostUrl",
                "http://" + Servers.LOOPBACK + ":" + gateway.getAddress().getPort(),
                "metrics.reporter.push.interval",
                "2s"));
    try (FlinkCluster flink = application.flink) {
      for (int third = 0; third < 2; third++) {
        send(third);
        application.start(List.of());
        flink.awaitCheckpoints(3);
        Servers.await(
            "metrics",
            () ->
                metrics.contains("flink_jobmanager_job_numRestarts")
                    && metrics.contains("flink_taskmanager_job_task_operator_pendingRecords"));
        flink.killJobManager();
      }
      // As the operator upgrades: the job's graph goes, its checkpoints stay, and a savepoint that
      // does not exist guards against their loss.
      try (ZooKeeper zooKeeper =
          new ZooKeeper(Servers.LOOPBACK + ":" + application.zooKeeper, 10_000, event -> {})) {
        ZKUtil.deleteRecursive(zooKeeper, "/flink/default/execution-plans");
      }
      send(2);
      assertThat(
              application
                  .start(
                      List.of("-Dexecution.state-recovery.path=KUBERNETES_OPERATOR_LAST_STATE"),
                      "--until-latest")
                  .waitFor())
          .isZero();
    } finally {
      gateway.stop(0);
    }
    Events.assertEachOnce(S3Server.download(bucket.child("segments/stream")), "page", EVENTS);
    assertThat(metricNames(Manifests.render("monitoring").toString()))
        .isNotEmpty()
        .isSubsetOf(metrics);
  }

  private static List<String> metricNames(String text) {
    return Pattern.compile("flink_\\w+").matcher(text).results().map(MatchResult::group).toList();
  }

  private static void send(int third) throws IOException {
    try (KafkaProducer<String, String> producer = KafkaServer.shared().producer(Map.of())) {
      Events.lines("page", EVENTS / 3 * third, EVENTS / 3 * (third + 1))
          .forEach(
              line ->
                  producer.send(new ProducerRecord<>("events", line.hashCode() & 1, null, line)));
    }
  }
}
