package io.ingot.druid;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.spec.SpecNode;
import java.util.List;

/** Reads {@code indexSpec}. Druid itself would take a misspelt bitmap type for the default. */
final class IndexSpecReader {
  private static final List<String> COMPRESSIONS = List.of("lz4", "lzf", "zstd", "uncompressed");
  private static final List<String> OR_NONE = List.of("lz4", "lzf", "zstd", "uncompressed", "none");

  private IndexSpecReader() {}

  /** The settings as JSON that Druid reads. */
  static String read(SpecNode spec) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    spec.ignore("jsonCompression");
    spec.get("bitmap").ignore("compressRunOnSerialization");
    json.putObject("bitmap")
        .put(
            "type",
            spec.get("bitmap").get("type").choice("roaring", List.of("roaring", "concise")));
    json.put("dimensionCompression", spec.get("dimensionCompression").choice("lz4", COMPRESSIONS));
    json.put("metricCompression", spec.get("metricCompression").choice("lz4", OR_NONE));
    json.put(
        "complexMetricCompression",
        spec.get("complexMetricCompression").choice("uncompressed", OR_NONE));
    json.put("longEncoding", spec.get("longEncoding").choice("longs", List.of("longs", "auto")));
    SpecNode strings = spec.get("stringDictionaryEncoding");
    String type = strings.get("type").choice("utf8", List.of("utf8", "frontCoded"));
    ObjectNode encoding = json.putObject("stringDictionaryEncoding").put("type", type);
    if (type.equals("frontCoded")) {
      int bucketSize = strings.get("bucketSize").number(4, 1, 128);
      if (Integer.bitCount(bucketSize) != 1) {
        throw strings.get("bucketSize").error("must be a power of two");
      }
      encoding
          .put("bucketSize", bucketSize)
          .put("formatVersion", strings.get("formatVersion").number(0, 0, 1));
    }
    return json.toString();
  }
}
