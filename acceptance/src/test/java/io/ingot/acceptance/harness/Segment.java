package io.ingot.acceptance.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/**
 * A segment as Druid's reader sees it.
 *
 * @param header its interval, shard, columns and metadata
 * @param rows with sketches as their estimates, and first and last values as time and value
 */
public record Segment(ObjectNode header, List<ObjectNode> rows, JsonNode descriptor) {

  public String interval() {
    return header.path("interval").asText();
  }

  public JsonNode shardSpec() {
    return header.path("shardSpec");
  }
}
