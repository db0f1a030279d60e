package io.ingot.druid.publish;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.core.DruidJson;
import io.ingot.sink.commit.StoredSegment;
import java.io.IOException;
import java.util.List;
import org.apache.druid.java.util.common.Intervals;
import org.junit.jupiter.api.Test;

class CompactedDescriptorTest {
  @Test
  void theStateOfTheLastCompactionMayNameAnyType() throws IOException {
    JsonNode descriptor =
        DruidJson.read(
            """
        {"dataSource": "events", "interval": "2024-03-01/2024-03-02", "version": "1", "size": 9,
         "loadSpec": {"type": "local", "path": "/index.zip"},
         "shardSpec": {"type": "numbered", "partitionNum": 0, "partitions": 1},
         "lastCompactionState": {
           "dimensionsSpec": {"dimensions": [{"type": "json", "name": "geo"}]},
           "metricsSpec": [{"type": "variance", "name": "v", "fieldName": "v"}]}}""",
            JsonNode.class);

    assertThat(Timeline.segments(List.of(descriptor), List.of(Intervals.ETERNITY)))
        .map(StoredSegment::visible)
        .containsExactly(List.of(Intervals.of("2024-03-01/2024-03-02")));
  }
}
