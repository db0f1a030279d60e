package io.ingot.acceptance.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.ingot.acceptance.harness.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Each file in {@code fuzz/TARGET/} once made its target fail with something other than a clear
 * error.
 */
@Tag("system")
class FindingsTest {
  @ParameterizedTest
  @EnumSource(FuzzTarget.class)
  void aTargetTakesItsSeedsAndSurvivesWhatFuzzingFound(FuzzTarget target) throws IOException {
    assertThat(target.seeds()).anySatisfy(seed -> assertThat(target.accepts(seed)).isTrue());
    assertThat(
            Job.find(
                Path.of("src/test/resources/fuzz", target.name().toLowerCase(Locale.ROOT)), ".*"))
        .allSatisfy(finding -> target.accepts(Files.readAllBytes(finding)));
  }
}
