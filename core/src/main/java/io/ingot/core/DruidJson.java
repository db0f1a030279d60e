package io.ingot.core;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.InjectableValues;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.ingot.unique.UniqueAggregatorFactory;
import io.ingot.unique.UniqueSerde;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.util.List;
import org.apache.druid.guice.ExpressionModule;
import org.apache.druid.jackson.DefaultObjectMapper;
import org.apache.druid.math.expr.ExprMacroTable;
import org.apache.druid.math.expr.ExpressionProcessing;
import org.apache.druid.query.aggregation.datasketches.hll.HllSketchModule;
import org.apache.druid.query.aggregation.datasketches.kll.KllSketchModule;
import org.apache.druid.query.aggregation.datasketches.quantiles.DoublesSketchModule;
import org.apache.druid.query.aggregation.datasketches.theta.SketchModule;
import org.apache.druid.query.aggregation.datasketches.tuple.ArrayOfDoublesSketchModule;
import org.apache.druid.timeline.DataSegment;

/**
 * Druid's own JSON types, set up without Guice. Filters, aggregators and granularities travel to
 * Flink's tasks as JSON text and come back to life here.
 */
public final class DruidJson {
  private static final ObjectMapper MAPPER = new DefaultObjectMapper();
  private static final List<ExprMacroTable.ExprMacro> MACROS;

  static {
    // Despite its name, this is the one way to give expressions their default settings.
    ExpressionProcessing.initializeForTests();
    MACROS = ExpressionModule.EXPR_MACROS.stream().map(DruidJson::macro).toList();
    MAPPER.setInjectableValues(injecting(new ExprMacroTable(MACROS)));
    MAPPER.registerModules(new HllSketchModule().getJacksonModules());
    MAPPER.registerModules(new SketchModule().getJacksonModules());
    MAPPER.registerModules(new DoublesSketchModule().getJacksonModules());
    MAPPER.registerModules(new KllSketchModule().getJacksonModules());
    MAPPER.registerModules(new ArrayOfDoublesSketchModule().getJacksonModules());
    MAPPER.registerSubtypes(UniqueAggregatorFactory.class);
    UniqueSerde.register();
    HllSketchModule.registerSerde();
    SketchModule.registerSerde();
    DoublesSketchModule.registerSerde();
    KllSketchModule.registerSerde();
    ArrayOfDoublesSketchModule.registerSerde();
  }

  private DruidJson() {}

  public static ObjectMapper mapper() {
    return MAPPER;
  }

  /** The functions that Druid adds to its expression language. */
  public static List<ExprMacroTable.ExprMacro> macros() {
    return MACROS;
  }

  /** What Druid's classes ask to be given while they are read. */
  public static InjectableValues injecting(ExprMacroTable macros) {
    return new InjectableValues.Std()
        .addValue(ExprMacroTable.class, macros)
        .addValue(ObjectMapper.class, MAPPER)
        .addValue(DataSegment.PruneSpecsHolder.class, DataSegment.PruneSpecsHolder.DEFAULT);
  }

  /** Reads JSON that was validated when the spec was read. */
  public static <T> T read(String json, Class<T> type) {
    try {
      return MAPPER.readValue(json, type);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ExprMacroTable.ExprMacro macro(Class<? extends ExprMacroTable.ExprMacro> type) {
    Constructor<?> constructor = type.getConstructors()[0];
    try {
      return type.cast(
          constructor.getParameterCount() == 0
              ? constructor.newInstance()
              : constructor.newInstance(MAPPER));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("cannot create " + type, e);
    }
  }
}
