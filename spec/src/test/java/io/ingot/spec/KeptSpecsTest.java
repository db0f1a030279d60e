package io.ingot.spec;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.DruidJson;
import org.junit.jupiter.api.Test;

class KeptSpecsTest {
  private static ObjectNode spec(String dimensionsSpec) {
    return DruidJson.read(
        ("{'dataSchema': {'dimensionsSpec': " + dimensionsSpec + "}}").replace('\'', '"'),
        ObjectNode.class);
  }

  @Test
  void onlyASpecWithoutAVersionTakesTypesInAnyCase() {
    String dimensions =
        "{'dimensions': ['a', {'name': 'b', 'type': 'STRING'}, {'name': 'c', 'type': 'LONG'}]}";
    ObjectNode versioned = KeptSpecs.versioned(spec(dimensions));

    assertThat(KeptSpecs.upgraded(spec(dimensions)))
        .isEqualTo(spec(dimensions.replace("LONG", "long")));
    assertThat(KeptSpecs.upgraded(spec("{'dimension': ['a']}"))).isEqualTo(spec("{}"));
    assertThat(KeptSpecs.upgraded(versioned)).isEqualTo(versioned);
  }

  @Test
  void inASpecWithoutAVersionTheParsersDimensionsWin() {
    ObjectNode kept =
        spec(
            "{'dimensions': ['a']}, 'parser': {'parseSpec': {'dimensionsSpec': {'dimensions': ['b']}}}");

    assertThat(KeptSpecs.upgraded(kept).at("/dataSchema/dimensionsSpec/dimensions/0").asText())
        .isEqualTo("b");
  }
}
