package io.ingot.input.format;

import io.ingot.core.spec.SpecNode;
import io.ingot.input.row.FlattenSpec;
import io.ingot.io.storage.Location;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.function.Function;

/** Offers the formats of one family under Druid's names. Java's ServiceLoader finds it. */
public interface FormatFactory {
  /**
   * What a spec says about a format.
   *
   * @param node the {@code inputFormat} or the {@code parser}
   * @param files finds a file that the spec names
   */
  record Options(
      SpecNode node,
      FlattenSpec flatten,
      Map<String, String> jobProperties,
      Function<String, Location> files) {
    public boolean binaryAsString() {
      return node.get("binaryAsString").flag(false);
    }
  }

  /** Formats of files, by the {@code type} of an {@code inputFormat}. */
  default Map<String, Function<Options, InputFormat>> inputFormats() {
    return Map.of();
  }

  /** Formats of files, by the {@code type} of an older spec's {@code parser}. */
  default Map<String, Function<Options, InputFormat>> parsers() {
    return Map.of();
  }

  /** The parser's type that goes with each of Hadoop's input formats, by its simple class name. */
  default Map<String, String> hadoopInputFormats() {
    return Map.of();
  }

  /** Formats of a topic's records, by the {@code type} of an {@code inputFormat} or a parser. */
  default Map<String, Function<Options, MessageFormat>> messageFormats() {
    return Map.of();
  }

  /** Joins one of these maps from every factory on the class path. */
  static <T> Map<String, T> all(Function<FormatFactory, Map<String, T>> offer) {
    Map<String, T> all = new TreeMap<>();
    ServiceLoader.load(FormatFactory.class, FormatFactory.class.getClassLoader())
        .forEach(factory -> all.putAll(offer.apply(factory)));
    return all;
  }
}
