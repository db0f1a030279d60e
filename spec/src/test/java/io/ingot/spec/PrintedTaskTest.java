package io.ingot.spec;

import static org.assertj.core.api.Assertions.assertThat;

import io.ingot.core.audit.BadRowLimit;
import io.ingot.input.row.RowSpec;
import io.ingot.io.storage.Location;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The files are Druid 33's answers to {@code GET /druid/indexer/v1/task/ID}. */
class PrintedTaskTest {
  @ParameterizedTest
  @ValueSource(strings = {"index_parallel", "index", "index_hadoop"})
  void aTaskAsTheOverlordPrintsItIsReadWithoutAWarning(String type) {
    List<String> warnings = new ArrayList<>();

    RowSpec read =
        SpecReader.read(
                Location.of("src/test/resources/printed-tasks/" + type + ".json"),
                SpecContext.of(new Configuration(), Location::of, warnings::add))
            .rows();

    assertThat(warnings).isEmpty();
    assertThat(read.schema().metrics()).hasSize(10);
    assertThat(read.badRows())
        .isEqualTo(type.equals("index_hadoop") ? BadRowLimit.of(0) : BadRowLimit.DEFAULT);
  }
}
