package io.ingot.core.aggregate;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.core.DruidJson;
import io.ingot.core.aggregate.NumberAccumulator.Fold;
import io.ingot.core.field.FieldRow;
import io.ingot.core.schema.ColumnType;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.druid.query.aggregation.AggregatorFactory;
import org.apache.druid.query.aggregation.FilteredAggregatorFactory;

/** Picks the implementation for each of Druid's aggregator types. */
public final class Aggregators {
  private static final Map<String, Function<JsonNode, Aggregator>> BY_TYPE = new TreeMap<>();

  static {
    BY_TYPE.put("count", json -> new ArithmeticAggregator(json, ColumnType.LONG, Fold.SUM));
    for (ColumnType type :
        List.of(ColumnType.LONG, ColumnType.FLOAT, ColumnType.DOUBLE, ColumnType.STRING)) {
      String prefix = type.name().toLowerCase(Locale.ROOT);
      BY_TYPE.put(prefix + "First", json -> new FirstLastAggregator(json, type, true));
      BY_TYPE.put(prefix + "Last", json -> new FirstLastAggregator(json, type, false));
      if (type != ColumnType.STRING) {
        BY_TYPE.put(prefix + "Sum", json -> new ArithmeticAggregator(json, type, Fold.SUM));
        BY_TYPE.put(prefix + "Min", json -> new ArithmeticAggregator(json, type, Fold.MIN));
        BY_TYPE.put(prefix + "Max", json -> new ArithmeticAggregator(json, type, Fold.MAX));
      }
    }
    BY_TYPE.put(
        "expression",
        json -> new ExpressionAggregator(DruidJson.read(json.toString(), AggregatorFactory.class)));
    BY_TYPE.put("unique", DistinctAggregator::new);
    BY_TYPE.put("HLLSketchBuild", HllAggregator::new);
    putSketch("HLLSketchMerge", HllUnionSketcher::new);
    putSketch("HLLSketch", HllUnionSketcher::new);
    putSketch("hyperUnique", HyperUniqueSketcher::new);
    putSketch("thetaSketch", ThetaSketcher::new);
    putSketch("arrayOfDoublesSketch", TupleSketcher::new);
    for (String suffix : List.of("", "Merge")) {
      putSketch("quantilesDoublesSketch" + suffix, QuantilesSketcher::new);
      putSketch("KllDoublesSketch" + suffix, json -> new KllSketcher(json, false));
      putSketch("KllFloatsSketch" + suffix, json -> new KllSketcher(json, true));
    }
  }

  private Aggregators() {}

  private static void putSketch(String type, Function<JsonNode, Sketcher<?>> sketcher) {
    BY_TYPE.put(type, json -> new SketchAggregator<>(json, sketcher.apply(json)));
  }

  /** The supported values of {@code type}, apart from the wrapper {@code filtered}. */
  public static Set<String> types() {
    return Collections.unmodifiableSet(BY_TYPE.keySet());
  }

  /** Throws IllegalArgumentException for settings that cannot work. */
  public static Aggregator of(AggregatorFactory factory) {
    if (factory instanceof FilteredAggregatorFactory filtered) {
      return of(filtered.getAggregator().withName(filtered.getName()));
    }
    // Written out again, the factory gives each setting with Druid's default filled in.
    JsonNode json = DruidJson.mapper().valueToTree(factory);
    return requireNonNull(BY_TYPE.get(json.path("type").asText()), factory.toString()).apply(json);
  }

  public static Aggregator.Reader reader(AggregatorFactory factory, FieldRow row) {
    Aggregator aggregator = of(factory);
    if (!(factory instanceof FilteredAggregatorFactory filtered)) {
      return aggregator.reader(row);
    }
    FieldRow.Condition condition = row.condition(filtered.getFilter());
    Aggregator.Reader inner = reader(filtered.getAggregator(), row);
    return out -> {
      if (condition.holds()) {
        inner.write(out);
      } else {
        aggregator.writeNothing(out);
      }
    };
  }
}
