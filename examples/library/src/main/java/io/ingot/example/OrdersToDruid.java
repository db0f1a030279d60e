package io.ingot.example;

import io.ingot.job.library.DruidSink;
import java.time.Instant;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Rolls a stream of orders up by hour and shop, and writes it as Druid segments. */
public final class OrdersToDruid {
  private static final String SPEC =
      """
      {"dataSchema": {
        "dataSource": "orders",
        "timestampSpec": {"column": "placed"},
        "dimensionsSpec": {"dimensions": ["shop"]},
        "metricsSpec": [
          {"type": "count", "name": "orders"},
          {"type": "longSum", "name": "cents", "fieldName": "cents"}],
        "granularitySpec": {"segmentGranularity": "day", "queryGranularity": "hour"}}}
      """;

  /** Your own type. */
  public record Order(long placed, String shop, long cents) {}

  private OrdersToDruid() {}

  /** Takes the folder to write to. */
  public static void main(String[] args) throws Exception {
    run(StreamExecutionEnvironment.getExecutionEnvironment(), args[0]);
  }

  public static void run(StreamExecutionEnvironment env, String output) throws Exception {
    env.enableCheckpointing(1000);
    long start = Instant.parse("2024-03-01T00:00:00Z").toEpochMilli();
    DataStream<Order> orders =
        env.fromSequence(0, 9_999).map(n -> new Order(start + n * 10_000, "shop-" + n % 7, n));

    DruidSink.of(
            SPEC,
            (Order order) ->
                Map.of(
                    "placed",
                    Instant.ofEpochMilli(order.placed()),
                    "shop",
                    order.shop(),
                    "cents",
                    order.cents()))
        .output(output)
        .attachTo(orders);

    env.execute("orders to Druid");
  }
}
