package io.ingot.cli.run;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.cli.report.Console;
import io.ingot.io.storage.Location;
import io.ingot.sink.targets.Waiter;
import java.time.Instant;
import org.apache.flink.configuration.Configuration;

/**
 * What one {@code ingot run} works with.
 *
 * @param folder the base table's
 * @param started when the command did
 */
public record RunContext(
    Console console,
    Configuration config,
    FlinkRunner flink,
    Location folder,
    Waiter waiter,
    Instant started) {
  /** Tells a script where a detached job will write. */
  void printSubmitted(String key, Object value) {
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("output", folder.toString());
    console.out().println(json.put(key, value.toString()));
  }
}
