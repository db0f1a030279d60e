package io.ingot.input.source;

import io.ingot.core.spec.SpecNode;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;

/** Offers one type of a native spec's {@code inputSource}. Java's ServiceLoader finds it. */
public interface SourceFactory {
  String type();

  InputSource read(SpecNode source);

  /** The factories on the class path, by type. */
  static Map<String, SourceFactory> all() {
    Map<String, SourceFactory> all = new TreeMap<>();
    ServiceLoader.load(SourceFactory.class, SourceFactory.class.getClassLoader())
        .forEach(factory -> all.put(factory.type(), factory));
    return all;
  }
}
