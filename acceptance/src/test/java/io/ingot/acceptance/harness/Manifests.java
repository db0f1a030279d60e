package io.ingot.acceptance.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.MoreCollectors;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.dataformat.yaml.YAMLMapper;

/** The folders of {@code k8s/}, as {@code kubectl kustomize} renders them. */
public final class Manifests {
  private Manifests() {}

  public static List<JsonNode> render(String folder) throws IOException {
    Process kubectl =
        new ProcessBuilder("kubectl", "kustomize", "../k8s/" + folder)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    List<JsonNode> documents = yaml(kubectl.getInputStream());
    assertThat(kubectl.onExit().join().exitValue()).isZero();
    return documents;
  }

  public static JsonNode only(String kind, List<JsonNode> documents) {
    return documents.stream()
        .filter(document -> document.path("kind").asText().equals(kind))
        .collect(MoreCollectors.onlyElement());
  }

  public static List<JsonNode> yaml(InputStream in) throws IOException {
    return new YAMLMapper()
        .readerFor(Object.class).readValues(in).readAll().stream().map(Json::of).toList();
  }

  /** The vertex that the autoscaler is told to leave alone. */
  public static String excludedVertex() throws IOException {
    return only("FlinkDeployment", render("overlays/stream"))
        .at("/spec/flinkConfiguration/job.autoscaler.vertex.exclude.ids")
        .asText();
  }
}
