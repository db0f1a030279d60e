package io.ingot.spec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;

/**
 * The spec that a stream keeps with its state says what the rows in that state mean, so it must be
 * read as the release that kept it read it. One without a version took a dimension's type in any
 * case, ignored the key {@code dimension}, and let the parser's timestampSpec and dimensionsSpec
 * win.
 */
public final class KeptSpecs {
  private static final String VERSION = "keptSpecVersion";

  private KeptSpecs() {}

  /** Marks a spec that is about to be kept. */
  static ObjectNode versioned(ObjectNode spec) {
    return spec.put(VERSION, 2);
  }

  /** A copy that means today what the kept spec meant. */
  public static ObjectNode upgraded(JsonNode kept) {
    ObjectNode spec = kept.deepCopy();
    if (!spec.has(VERSION)) {
      JsonNode data = spec.path("dataSchema");
      for (String key : List.of("timestampSpec", "dimensionsSpec")) {
        JsonNode inParser = data.at("/parser/parseSpec").path(key);
        if (inParser.isObject() && data.hasNonNull(key)) {
          ((ObjectNode) data).set(key, inParser);
        }
      }
      upgradeDimensions(data.path("dimensionsSpec"));
      upgradeDimensions(data.at("/parser/parseSpec/dimensionsSpec"));
      data.path("projections")
          .forEach(projection -> lowerTypes(projection.path("groupingColumns")));
    }
    return spec;
  }

  /**
   * What a dataSchema's identity ends in. It tells state that no spec is kept with from that of a
   * release which read the same text in another way.
   */
  static String identitySuffix(JsonNode dataSchema) {
    ObjectNode spec = JsonNodeFactory.instance.objectNode().set("dataSchema", dataSchema);
    return upgraded(spec).equals(spec) ? "" : " " + VERSION;
  }

  private static void upgradeDimensions(JsonNode dimensionsSpec) {
    if (dimensionsSpec instanceof ObjectNode spec && spec.path("dimensions").isEmpty()) {
      spec.remove("dimension");
    }
    lowerTypes(dimensionsSpec.path("dimensions"));
  }

  private static void lowerTypes(JsonNode dimensions) {
    for (JsonNode dimension : dimensions) {
      String type = dimension.path("type").asText("string").toLowerCase(Locale.ROOT);
      if (!type.equals("string")) {
        ((ObjectNode) dimension).put("type", type);
      }
    }
  }
}
